package verify

import (
	"fmt"
	"slices"
	"time"

	"proofmark/internal/core/value"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// Slow is not endless. A call that overruns the search's limits gets a second chance; if it overruns
// that too it is shrunk, and only a smallest one that still gives no answer in seconds is a failure.

const (
	secondChance = 10 // times the search's limits

	ampleTime = 2500 * time.Millisecond // the least silence that fails a call
	// generousShare of the budget is what a call is given when that is more.
	generousShare = 0.3
	closingTime   = 450 * time.Millisecond // kept for killing a silent worker and writing the report
	// tinyInput is the encoded size of an input that is small whether or not shrinking got to its end.
	tinyInput = 80
)

// generousLimits are for a fresh worker. isAmple says whether overrunning them can fail a claim.
func (s *session) generousLimits() (limits lang.Limits, isAmple bool) {
	allowed := min(s.generousTime(), s.clock.Left()-s.loadTime-closingTime)
	return lang.Limits{Steps: 1 << 50, Time: max(allowed, searchLimits.Time), Bytes: value.MaxBytes}, allowed >= ampleTime
}

func (s *session) generousTime() time.Duration {
	return max(ampleTime, time.Duration(generousShare*float64(s.clock.Budget())))
}

func noAnswer(limits lang.Limits) string {
	return fmt.Sprintf("no answer within %s", limits.Time.Round(100*time.Millisecond))
}

// retryGenerously reports whether a call that overran ends rightly when it is given seconds in a fresh worker.
// If not, it has failed a claim or there is an error. isMinimal says that no smaller input is known to overrun.
func (r *refuter) retryGenerously(slow *trial, isMinimal bool) (bool, error) {
	limits, isAmple := r.generousLimits()
	t, err := r.afresh(slow.arguments, nil, printed)
	if err == nil && t.standing == overran {
		switch {
		case t.got.Limit == "size" && t.want.Kind == lang.Unstated:
			return true, nil // nothing says how large a right result is
		case isMinimal && (isAmple || t.got.Limit != "time"):
			r.fail(t, breach{0, endless, ""}, printed, noAnswer(limits))
			return false, nil
		}
		err = lang.ErrBudget
	}
	switch {
	case err != nil && r.asUndecided(err) != nil:
		return false, &undecided{Problem: lang.Problem{
			Reason: r.mentionCall(slow) + " gave no answer, and the budget ran out before it was clear whether it is slow or endless",
			Cure:   "raise --budget",
		}}
	case err != nil:
		return false, err
	case t.standing == obstructed:
		return false, &undecided{Problem: *t.problem}
	case len(t.breaches) > 0:
		r.fail(t, t.breaches[0], printed, "")
		return false, nil
	default:
		return true, nil
	}
}

// examineOverrun decides what a call that overran counts as. It may replace the trial with a completed one.
func (h *hunt) examineOverrun(p *pair, input *search.Input, t *trial) error {
	if h.refused || slices.ContainsFunc(h.slowSizes, input.Size().AtLeast) {
		return nil
	}
	if t.got.Limit != "time" { // a second chance by the clock costs as much as the generous one
		again, err := h.tryOne(p, t.arguments, scaled(h.limits, secondChance))
		if err != nil {
			return err
		}
		if again.standing != overran {
			h.noteSlow(input, t)
			*t = *again
			return nil
		}
	}
	smallest, slowest, complete, err := h.shrink(p, input, t, true, func(t *trial) bool { return t.standing == overran })
	if err != nil {
		return err
	}
	endsRightly, err := h.retryGenerously(slowest, complete || len(slowest.arguments) <= tinyInput && smallest.Size().IsSmall())
	if endsRightly {
		err = h.checkForStall(p, slowest)
		h.noteSlow(smallest, slowest)
		h.noteSlow(input, t)
	}
	return err
}

// checkForStall tells a slow input from a worker that earlier calls have left stuck or slow.
func (h *hunt) checkForStall(p *pair, slow *trial) error {
	history := slow.history()
	if len(history) == 0 {
		return nil
	}
	p.candidate.Close()
	if _, err := h.tryOne(p, slow.arguments, h.limits); err != nil { // a worker's first call is allowed more
		return err
	}
	again, err := h.tryOne(p, slow.arguments, lang.Limits{Steps: h.limits.Steps / 8, Time: h.limits.Time / 4, Bytes: h.limits.Bytes})
	if err != nil || again.standing == overran || slow.got.Limit == "size" {
		return err
	}
	limits, isAmple := h.generousLimits()
	t, err := h.afresh(slow.arguments, history, printed)
	switch {
	case err != nil:
		return err
	case t.standing == overran && isAmple:
		h.fail(t, breach{0, endless, ""}, printed, noAnswer(limits))
	case t.standing == overran:
		return lang.ErrBudget
	}
	return nil
}

func (h *hunt) noteSlow(input *search.Input, t *trial) {
	if h.slowSizes = append(h.slowSizes, input.Size()); h.slowCall == "" {
		h.slowCall = shorten(h.mentionCall(t), 80)
	}
}
