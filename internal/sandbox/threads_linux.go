package sandbox

import (
	"fmt"
	"os"
	"time"
)

// threadTimes follows the busiest thread of a runtime such as Go's, whose work need not be on its first.
// The waits of all its threads would add up to more time than has passed.
type threadTimes struct {
	threads map[string]*threadTime
	busiest *threadTime
}

type threadTime struct {
	ran, waited time.Duration
	lately      time.Duration // how much it ran, the older samples counting less
	newWait     time.Duration
}

// sample returns how long the busiest thread in a folder of tasks has waited since the last sample.
func (t *threadTimes) sample(tasks string) time.Duration {
	entries, _ := os.ReadDir(tasks)
	known, isAlive := t.threads, false
	t.threads = make(map[string]*threadTime, len(entries))
	for _, entry := range entries {
		text, _ := os.ReadFile(tasks + "/" + entry.Name() + "/schedstat")
		var ran, waited time.Duration
		if _, err := fmt.Sscan(string(text), &ran, &waited); err != nil {
			continue
		}
		thread := known[entry.Name()]
		if thread == nil {
			thread = &threadTime{}
		}
		*thread = threadTime{ran, waited, thread.lately*7/8 + ran - thread.ran, max(waited-thread.waited, 0)}
		t.threads[entry.Name()], isAlive = thread, isAlive || thread == t.busiest
	}
	if !isAlive {
		t.busiest = &threadTime{}
	}
	for _, thread := range t.threads {
		if thread.lately > 2*t.busiest.lately { // threads that are about as busy must not take turns
			t.busiest = thread
		}
	}
	return t.busiest.newWait
}
