// Package z3 finds, installs and talks to the Z3 solver. No other package does.
//
// Z3 skips a command that it cannot read and answers all the same, so a reply counts only if it is
// exactly what was asked for. Anything else is an error, and ends the process.
package z3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"proofmark/internal/core/value"
)

// Answer is what the solver says of a script.
type Answer int

// The answers. Reaching a limit gives Unknown.
const (
	Unknown Answer = iota
	Sat
	Unsat
)

var answers = map[string]Answer{"unknown": Unknown, "sat": Sat, "unsat": Unsat}

func (a Answer) String() string { return [...]string{"unknown", "sat", "unsat"}[a] }

// Limits bound one check.
type Limits struct {
	Resources int           // in Z3's own units of work, so that runs repeat; zero is no limit
	Time      time.Duration // a backstop: Z3's own timeout, and then a kill; zero is a minute
	// Blast has a script of nothing but booleans and vectors of bits solved as a circuit, which is far quicker.
	Blast bool
}

// ErrHung says that the solver was killed because it did not reply in time.
var ErrHung = errors.New("z3 stopped responding")

const (
	defaultTime = time.Minute
	// grace is how long Z3 may take over what needs no search, or to notice its own timeout.
	grace = 3 * time.Second
	// checksPerReset bounds the memory that pop leaves behind. A reset costs as much as ten small checks.
	checksPerReset = 200
)

// Solver is one Z3 process, replaced whenever it fails. It is not safe for concurrent use.
type Solver struct {
	ctx           context.Context
	path, version string
	process       *process // nil after a failure
	closed        bool

	checks  int    // since the process was started or reset
	last    Answer // of the check whose scope is still open
	counted int    // the process's count of work after that check
	spent   int
}

var (
	versionReply = pattern(`^\(:version "(\d[ -!#-~]{0,80})"\)$`)
	checkReply   = pattern(`^(sat|unsat|unknown)\n\(:rlimit (\d{1,18})\)$`)
)

// pattern compiles on first use, since every sandbox that starts pays for package initialisation.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// Start runs the Z3 at path. The process ends with ctx, with Close, or with this program.
func Start(ctx context.Context, path string) (*Solver, error) {
	s := &Solver{ctx: ctx, path: path}
	if err := s.launch(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Solver) launch() (err error) {
	if s.process, err = startProcess(s.ctx, s.path); err != nil {
		return err
	}
	s.checks, s.counted = 0, 0
	reply, err := s.ask("(get-info :version)", grace)
	if err != nil {
		return err
	}
	match := versionReply().FindStringSubmatch(reply)
	if match == nil {
		return s.reject(reply)
	}
	s.version = match[1]
	return nil
}

// Version returns the version that the solver reported, such as "5.5.0".
func (s *Solver) Version() string { return s.version }

// Spent returns the units of Limits.Resources that all answered checks have used.
func (s *Solver) Spent() int { return s.spent }

// Close ends the process and waits for it.
func (s *Solver) Close() {
	s.closed = true
	s.discard()
}

// Check says whether a script can be satisfied. The script holds declarations, definitions and
// assertions only, and sees nothing of earlier ones.
func (s *Solver) Check(script string, limits Limits) (Answer, error) {
	if s.closed {
		return Unknown, errors.New("z3 was closed")
	}
	if s.process == nil {
		if err := s.launch(); err != nil {
			return Unknown, err
		}
	}
	timeout := cmp.Or(limits.Time, defaultTime)
	check := "(check-sat)"
	if limits.Blast {
		check = "(check-sat-using qfbv)"
	}
	// The limits hold for the check alone: they would also cut short a push or the reading of a model.
	request := fmt.Sprintf("%s(push)\n%s\n(set-option :rlimit %d)(set-option :timeout %d)%s"+
		"(set-option :rlimit 0)(set-option :timeout %d)(get-info :rlimit)",
		s.cleanUp(), script, asOption(int64(limits.Resources)), asOption(max(timeout.Milliseconds(), 1)), check, uint32(math.MaxUint32))
	reply, err := s.ask(request, timeout+grace)
	if err != nil {
		return Unknown, err
	}
	match := checkReply().FindStringSubmatch(reply)
	if match == nil {
		return Unknown, s.reject(reply)
	}
	counted, _ := strconv.Atoi(match[2]) // the pattern admits only what fits
	s.spent += max(counted-s.counted, 0)
	s.counted, s.last = counted, answers[match[1]]
	s.checks++
	return s.last, nil
}

func asOption(n int64) int64 { return min(max(n, 0), math.MaxUint32) }

// cleanUp returns the command that forgets the last check. What an interrupted search left behind
// is not trusted to a pop.
func (s *Solver) cleanUp() string {
	switch {
	case s.checks == 0:
		return ""
	case s.last == Unknown || s.checks >= checksPerReset:
		s.checks, s.counted = 0, 0
		return "(reset)"
	default:
		return "(pop)"
	}
}

// Values returns the Int or Bool that each term has in the model of the last check, which gave Sat.
func (s *Solver) Values(terms []string) ([]value.Value, error) {
	if s.last != Sat {
		return nil, errors.New("z3 has no model to read")
	}
	if len(terms) == 0 {
		return nil, nil
	}
	reply, err := s.ask("(get-value ("+strings.Join(terms, "\n")+"\n))", grace)
	if err != nil {
		return nil, err
	}
	values, ok := readModel(reply)
	if !ok || len(values) != len(terms) {
		return nil, s.reject(reply)
	}
	return values, nil
}

func (s *Solver) ask(request string, patience time.Duration) (string, error) {
	reply, err := s.process.exchange(request, patience)
	if err != nil {
		s.discard()
	}
	return reply, cmp.Or(s.ctx.Err(), err)
}

func (s *Solver) reject(reply string) error {
	s.discard()
	return fmt.Errorf("z3 gave an unexpected reply: %.300q", reply)
}

func (s *Solver) discard() {
	if s.process != nil {
		s.process.stop()
	}
	s.process, s.last = nil, Unknown
}
