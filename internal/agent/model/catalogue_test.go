package model

import (
	"errors"
	"slices"
	"testing"

	"proofmark/internal/agent/model/modeltest"
)

func TestTheOnlyModelIsFoundLazily(t *testing.T) {
	server := modeltest.New(t, modeltest.Reply{Text: "yes"})
	models := connect(t, server, idsVariable, "")
	if server.Listings() != 0 {
		t.Error("setting up made a request")
	}
	for range 2 {
		if reply, err := ask(t, models); err != nil || reply.Model != "stand-in" {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
	if server.Listings() != 1 || server.Requests()[1].Model != "stand-in" {
		t.Errorf("listed %d times, and sent %+v", server.Listings(), server.Requests())
	}
}

func TestNoModelIsGuessed(t *testing.T) {
	server := modeltest.New(t)
	for _, prepare := range []func(){
		func() { server.List() },
		func() { server.List(modeltest.Model{ID: "a"}, modeltest.Model{ID: "b"}) },
		func() { server.RefuseList(modeltest.Reply{Status: 404}) },
	} {
		prepare()
		_, err := ask(t, connect(t, server, idsVariable, ""))
		expectError(t, err, "fatal", "set "+idsVariable)
	}
}

func TestCheck(t *testing.T) {
	server := modeltest.New(t)
	server.List(
		modeltest.Model{ID: nano, Prompt: "0.00000006", Completion: "0.00000024"},
		modeltest.Model{ID: ultra, Prompt: "0.000002", Completion: "0.000003"},
		modeltest.Model{ID: super + "-v2"},
		modeltest.Model{ID: "coder:latest", Prompt: "-1", Completion: "-1"})
	found, err := connect(t, server, idsVariable, nano+","+ultra+","+super+",coder,zzz").Check(t.Context())
	if err != nil || len(server.Requests()) != 0 {
		t.Fatal(err, server.Requests())
	}
	for i, isRight := range []bool{
		!found[0].Missing && found[0].NewPrice == nil,
		found[1].NewPrice.String() == "2/3",
		found[2].Missing && slices.Index(found[2].Near, super+"-v2") == 0,
		!found[3].Missing && found[3].NewPrice == nil,
		found[4].Missing && len(found[4].Near) == 0,
	} {
		if !isRight {
			t.Errorf("found %+v", found[i])
		}
	}
}

func TestCheckWithoutAList(t *testing.T) {
	server := modeltest.New(t)
	for _, reply := range []modeltest.Reply{{Status: 404}, {Body: "<html>"}, {Body: "{}"}} {
		server.RefuseList(reply)
		if _, err := connect(t, server).Check(t.Context()); !errors.Is(err, ErrNoList) {
			t.Errorf("%+v gave %v", reply, err)
		}
	}
	server.RefuseList(modeltest.Reply{Status: 401})
	_, err := connect(t, server).Check(t.Context())
	expectError(t, err, "fatal", "valid key")
}
