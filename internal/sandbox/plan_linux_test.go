package sandbox

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestAGrantedPathCannotLeadToThisProcess(t *testing.T) {
	const script = "import os, sys\nprint([path for path in sys.argv[1:] if os.access(path, os.F_OK) and open(path, 'rb')])"
	onEach(t, nativeVariants, func(t *testing.T, s *Sandbox) {
		output, exit := run(t, s, Job{
			Path: python, Args: []string{"-S", "-c", script, "/proc/" + strconv.Itoa(os.Getpid()) + "/cmdline"}, Read: []string{"/proc/self"},
		})
		if output != "[]" && !strings.Contains(exit.Stderr, "PermissionError") {
			t.Errorf("got %q and %+v", output, exit)
		}
	})
}

// A helper shares this process's memory until it execs, and the kernel keeps the mark with the memory.
func TestOnlyTheGuestIsMarkedForTheOOMKiller(t *testing.T) {
	mark := func(path string) string {
		text, err := os.ReadFile(path)
		must(t, err)
		return strings.TrimSpace(string(text))
	}
	before := mark("/proc/self/oom_score_adj")
	onEach(t, nativeVariants, func(t *testing.T, s *Sandbox) {
		process := start(t, s, Job{Path: python, Args: []string{"-S", "-c", "input()"}})
		if guest, own := mark(process.guest.(*nativeGuest).procPath("oom_score_adj")), mark("/proc/self/oom_score_adj"); guest != "1000" || own != before {
			t.Errorf("the guest has %s, and this process went from %s to %s", guest, before, own)
		}
	})
}
