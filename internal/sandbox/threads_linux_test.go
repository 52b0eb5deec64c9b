package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyTheBusiestThreadsWaitCounts(t *testing.T) {
	tasks, times := t.TempDir(), &threadTimes{}
	for i, step := range []struct {
		first, second [2]int // ran and waited, in all
		want          time.Duration
	}{
		{[2]int{10, 500}, [2]int{100, 30}, 30},
		{[2]int{120, 900}, [2]int{190, 70}, 40}, // about as busy
		{[2]int{900, 950}, [2]int{190, 99}, 50},
	} {
		for name, stat := range map[string][2]int{"1": step.first, "2": step.second} {
			if err := os.MkdirAll(filepath.Join(tasks, name), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(tasks, name, "schedstat"), fmt.Appendln(nil, stat[0], stat[1], 1), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got := times.sample(tasks); got != step.want {
			t.Errorf("sample %d: got %d, want %d", i, got, step.want)
		}
	}
}
