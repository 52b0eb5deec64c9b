//go:build linux && go1.21

// Package streams moves the protocol off a worker's standard streams. It imports only syscall, and is compiled
// under a path that sorts first, so it is initialised before package os and before any code that could print.
package streams

import "syscall"

// The descriptors of the channel to proofmark.
var (
	In  int
	Out int
)

// ready is the reply (done, []).
const ready = "\x0f\x00\x00\x00(\x02\x00\x00\x00i\x01\x00\x00\x00[\x00\x00\x00\x00"

func init() {
	In, Out = must(syscall.Dup(0)), must(syscall.Dup(1))
	null := must(syscall.Open("/dev/null", syscall.O_RDWR, 0))
	must(0, syscall.Dup3(null, 0, 0))
	must(0, syscall.Dup3(null, 1, 0))
	syscall.Stderr = null // descriptor 2 is left to the runtime, which says there why a process died
	must(syscall.Write(Out, []byte(ready)))
}

func must(n int, err error) int {
	if err != nil {
		panic(err)
	}
	return n
}
