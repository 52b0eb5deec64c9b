//go:build unix

package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// whileRead returns a context that ends when a pipe loses its reader, even if nothing is being written.
// Until stop, a write to such a pipe fails instead of killing the process, which can then clean up.
func whileRead(ctx context.Context, out *os.File) (_ context.Context, stop func()) {
	const pollMilliseconds = 200
	ctx, cancel := context.WithCancel(ctx)
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	if info, err := out.Stat(); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		state := []unix.PollFd{{Fd: int32(out.Fd())}}
		go func() {
			defer cancel()
			for ctx.Err() == nil && state[0].Revents&(unix.POLLERR|unix.POLLHUP) == 0 {
				if n, _ := unix.Poll(state, pollMilliseconds); n > 0 && state[0].Revents&unix.POLLNVAL != 0 {
					<-ctx.Done() // this system cannot tell
				}
			}
		}()
	}
	return ctx, func() {
		cancel()
		signal.Stop(broken)
	}
}
