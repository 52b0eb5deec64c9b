package sandbox

import (
	"os"
	"strconv"
	"strings"

	"proofmark/internal/sandbox/helper"
)

// initCommand makes a shell the first process of a suite's PID namespace. It keeps the parent-death signal, which
// a guest could shed, and reaps orphans. When it ends, for any reason, the kernel kills all the others.
var initCommand = []string{shell, "-c", `"$@"; exit $?`, "sh"}

// suiteFiles name the loopback and the user.
func suiteFiles() []string {
	const id = helper.GuestID
	host, _ := os.Hostname()
	return []string{
		"/etc/hosts", loopbackNames + "127.0.0.1 " + host + "\n",
		"/etc/nsswitch.conf", "hosts: files\n",
		"/etc/passwd", "guest:x:" + id + ":" + id + "::" + guestScratch + ":" + shell + "\n",
		"/etc/group", "guest:x:" + id + ":\n",
	}
}

// brokenByDescendants adds up the threads and the memory of all the processes in the guest's namespace.
func (g *nativeGuest) brokenByDescendants() string {
	namespace, err := os.Readlink(g.procPath("ns/pid"))
	if err != nil {
		return ""
	}
	proc, err := os.Open("/proc")
	if err != nil {
		return ""
	}
	defer closeAll(proc)
	names, _ := proc.Readdirnames(-1)
	var threads, kilobytes int64
	for _, name := range names {
		if other, _ := os.Readlink("/proc/" + name + "/ns/pid"); other != namespace {
			continue
		}
		status, _ := os.ReadFile("/proc/" + name + "/status")
		if threads += statusField(string(status), "Threads"); threads > maxThreads {
			return "it started too many processes and threads"
		}
		if kilobytes += statusField(string(status), "RssAnon"); kilobytes<<10 > g.limits.Memory {
			return "its processes took too much memory"
		}
	}
	return ""
}

func statusField(status, name string) (number int64) {
	_, rest, _ := strings.Cut(status, "\n"+name+":")
	rest, _, _ = strings.Cut(rest, "\n")
	number, _ = strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(rest, "kB")), 10, 64)
	return number
}
