package service

import (
	"testing"
	"time"
)

func TestALeanProjectKeepsItsSeatUntilAnotherNeedsIt(t *testing.T) {
	l := (&Desk{}).OpenLeanDesk()
	defer l.Close()
	busy, idle := l.claim("busy"), l.claim("idle")
	l.leave(idle)
	if busy == idle || l.claim("busy") != busy || l.claim("new") != idle {
		t.Error("a project lost its seat, or a new one waits for a busy seat while another is idle")
	}
}

func TestAnIdleLeanProjectIsClosed(t *testing.T) {
	l := (&Desk{}).OpenLeanDesk()
	defer l.Close()
	l.idleTime = time.Millisecond
	seat := l.claim("project")
	seat.warm.listing = &LeanListing{}
	l.leave(seat)
	for isWarm, deadline := true, time.Now().Add(time.Minute); isWarm; time.Sleep(time.Millisecond) {
		seat.turn <- struct{}{}
		isWarm = seat.warm.listing != nil
		if <-seat.turn; time.Now().After(deadline) {
			t.Fatal("it is still warm")
		}
	}
}
