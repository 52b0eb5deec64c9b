package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/muesli/termenv"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"proofmark/internal/report"
)

const (
	progressDelay    = 500 * time.Millisecond // quicker work would only flicker
	progressInterval = 100 * time.Millisecond
	progressSteps    = 1000
)

// isTerminal reports whether a stream is a terminal that understands escape sequences.
func isTerminal(stream *os.File) bool {
	if !term.IsTerminal(int(stream.Fd())) || os.Getenv("TERM") == "dumb" {
		return false
	}
	// Windows consoles must be asked; elsewhere this does nothing.
	_, err := termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(stream))
	return err == nil
}

func paletteFor(stream *os.File) report.Palette {
	return report.Palette{Colour: os.Getenv("NO_COLOR") == "" && isTerminal(stream)}
}

// step is how far some work has come.
type step struct {
	name     string
	count    int
	unit     string
	fraction float64
}

// progress draws on its own clock, so that reporting a step costs the work almost nothing, and the
// bar appears even while the work waits on a call that hangs.
type progress struct {
	mutex   sync.Mutex
	latest  step
	stopped chan struct{}
	drawing sync.WaitGroup
}

// startProgress returns nil unless the stream is a terminal.
func startProgress(stream *os.File) *progress {
	if !isTerminal(stream) {
		return nil
	}
	p := &progress{stopped: make(chan struct{})}
	p.drawing.Go(func() { p.draw(stream) })
	return p
}

func (p *progress) update(latest step) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.latest = latest
}

// stop returns once the bar is wiped.
func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
}

func (p *progress) draw(stream *os.File) {
	if !p.wait(progressDelay) {
		return
	}
	bar := progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(stream),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)
	// A bar that cannot be drawn is no reason to stop the work, so its errors are dropped.
	for more := true; more; more = p.wait(progressInterval) {
		p.mutex.Lock()
		latest := p.latest
		p.mutex.Unlock()
		bar.Describe(latest.String())
		_ = bar.Set(min(int(latest.fraction*progressSteps), progressSteps-1)) // a full bar stops drawing for good
	}
	_ = bar.Clear()
}

func (p *progress) wait(delay time.Duration) (more bool) {
	select {
	case <-p.stopped:
		return false
	case <-time.After(delay):
		return true
	}
}

func (s step) String() string {
	if s.name == "" {
		return "starting"
	}
	// A line that wraps cannot be redrawn in place.
	return fmt.Sprintf("%.28s, %s %s", report.Printable(s.name), report.Number(s.count), s.unit)
}
