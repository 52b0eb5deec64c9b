package cli

import (
	"fmt"
	"os"
	"sync"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

// teller prints events as they come, and on a terminal a bar in between.
type teller struct {
	stream *os.File
	mutex  sync.Mutex
	bar    *progress
}

func (t *teller) hear(event verdict.Event) {
	if event.Kind == verdict.EventWriting {
		t.show(step{"the reply", event.Characters, "characters", 0})
	} else if text := report.Event(event, paletteFor(t.stream)); text != "" {
		t.wipe()
		fmt.Fprintln(t.stream, text)
	}
}

func (t *teller) show(latest step) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.bar == nil {
		t.bar = startProgress(t.stream)
	}
	if t.bar != nil {
		t.bar.update(latest)
	}
}

func (t *teller) wipe() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.bar != nil {
		t.bar.stop()
		t.bar = nil
	}
}
