//go:build unix

package model

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func commanding(t *testing.T, line string, pairs ...string) *Models {
	t.Helper()
	models, err := FromEnvironment(environment(append([]string{commandVariable, line, "NEBIUS_API_KEY", testKey}, pairs...)...), Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return models
}

func TestCommandReadsThePrompt(t *testing.T) {
	for want, messages := range map[string][]Message{
		"be brief\n\n$(id) [redacted]\n":             {{"system", "be brief"}, {"user", "$(id) " + testKey}},
		"[user]\na\n\n[assistant]\nb\n\n[user]\nc\n": {{"user", "a"}, {"assistant", "b\n"}, {"user", "c"}},
	} {
		reply, err := commanding(t, "cat").Provider.Complete(t.Context(), Request{Model: DefaultID, Messages: messages})
		if err != nil || reply.Text != want || reply.Usage != nil {
			t.Errorf("got %+v, %v", reply, err)
		}
	}
}

func TestCommandSeesNeitherProjectNorKeys(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("NEBIUS_API_KEY", "n")
	t.Setenv("PROOFMARK_MODEL_KEY", "m")
	script := "#!/bin/sh\n" + `echo "<think>hm</think>$1 $PROOFMARK_MODEL_ID [$NEBIUS_API_KEY$PROOFMARK_MODEL_KEY$(ls -A)] $OWN"; pwd`
	if err := os.WriteFile("my model", []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	models := commanding(t, `OWN="a b" "./my model" --fast`, idsVariable, "small")
	reply, err := ask(t, models)
	said, folder, _ := strings.Cut(strings.TrimSpace(reply.Text), "\n")
	if _, gone := os.Stat(folder); err != nil || said != "--fast small [] a b" || models.Name != "my model" || gone == nil {
		t.Errorf("%s gave %q, %v", models.Name, reply.Text, err)
	}
	for _, models := range []*Models{models, commanding(t, "exec cat"), commanding(t, "$SHELL -s")} {
		if _, err := models.Check(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestCommandFailures(t *testing.T) {
	for _, c := range []struct{ line, kind, says string }{
		{"no-such-model-program", "fatal", commandVariable},
		{"seq 99999 >&2; echo " + testKey + " >&2; exit 3", "attempt", "99999 [redacted])"},
		{"echo sign in first; false", "attempt", "exit status 1 (sign in first)"},
		{"echo no credit >&2", "attempt", "empty (no credit)"},
		{"yes", "attempt", "larger than"},
	} {
		_, err := ask(t, commanding(t, c.line))
		expectError(t, err, c.kind, c.says)
	}
	_, err := ask(t, commanding(t, "sleep 600", timeoutVariable, "50ms"))
	expectError(t, err, "attempt", timeoutVariable)
	for _, id := range []string{"a --yolo", "--yolo", "a&b"} {
		_, err = ask(t, commanding(t, "cat", idsVariable, id))
		expectError(t, err, "fatal", "part of a command")
	}
	_, err = commanding(t, "no-such-model-program -p").Check(t.Context())
	expectError(t, err, "fatal", "no-such-model-program cannot be run")
}

func TestCancellingEndsTheCommandsChildren(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	closed := make(chan error)
	go func() {
		pipe, err := os.Open(path) // returns once the child has the other end, which closes only with its death
		if cancel(); err == nil {
			_, err = io.ReadAll(pipe)
			pipe.Close()
		}
		closed <- err
	}()
	_, err := commanding(t, "sleep 3600 >"+quoted(path)+" & wait").Provider.Complete(ctx, question(DefaultID))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if err := <-closed; err != nil {
		t.Error(err)
	}
}
