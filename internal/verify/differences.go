package verify

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/search"
)

// How a hunt differs when its oracle is an old version, which nobody wrote to be one.

const (
	// A project's code may be slow in ways that no step counts.
	comparisonBatch = 256
	comparisonTime  = 500 * time.Millisecond

	// A comparison ends at so many inputs, or with fewer once it has spent a share of its budget.
	ampleInputs, fewerInputs, ampleShare = 40_000, 1000, 0.4
	briefInputs, briefShare              = 500, 0.1
	// hopelessInputs that are all discarded or skipped end it too.
	hopelessInputs = 3000

	maxExtremeShrinks = 4
	maxWaverings      = 4
)

func (h *hunt) hasComparedEnough() bool {
	checked, spent := h.tally.Checked(), h.clock.Spent()
	switch {
	case h.change == nil || h.request.Settings.Thorough:
		return false
	case checked == 0:
		return h.tally.seen() >= hopelessInputs || spent > ampleShare
	case h.change.Brief:
		return checked >= briefInputs || h.tally.seen() >= hopelessInputs || checked >= minInputs && spent > briefShare
	default:
		return checked >= ampleInputs || (checked >= fewerInputs || h.tally.seen() >= 10*hopelessInputs) && spent > ampleShare
	}
}

// maskTrees has a result that names the new version's folder name the old one's.
func (c *change) maskTrees(o *lang.Outcome) {
	if old, changed := c.Sandbox.GuestPath(c.Trees.Old), c.Sandbox.GuestPath(c.Trees.New); len(old) == len(changed) {
		o.Result = value.Encoded(strings.ReplaceAll(string(o.Result), changed, old))
	}
}

// excuse discards the trials that differ only because of an allowed edit, and skips those that cannot be judged.
func (x *subjectTarget) excuse(p *pair, trials []trial, limits lang.Limits) error {
	c := x.change
	for i := 0; c != nil && i < len(trials); i++ {
		t := &trials[i]
		if err := x.reviewObstacle(t, limits); err != nil {
			return err
		}
		if isReorderedByAddress(t) {
			t.standing, t.breaches, t.isUnjudged = skipped, nil, true
		}
		if c.restored == nil || len(t.breaches) == 0 && !t.isHidden || p.candidate == c.runner {
			continue
		}
		if c.runner == nil {
			c.runner = lang.NewRunner(x.ctx, c.restored, false, x.candidateNeeds(), x.clock)
		}
		again, err := x.try(&pair{judge: p.judge, candidate: c.runner}, []lang.Call{{Arguments: t.arguments}}, limits)
		if load := (*lang.LoadError)(nil); errors.As(err, &load) {
			c.restored = nil // the old statements do not fit the new code, so nothing is excused
			continue
		}
		if err != nil {
			return err
		}
		if again[0].passes() {
			t.breaches, t.standing, t.isHidden = nil, again[0].standing, false
			c.excused[x.Name]++
		}
	}
	return nil
}

// hasUnsteadySet reports a set that holds None or nan. Python hashes those by where they lie, so its order
// differs between processes, though two may agree by chance.
func hasUnsteadySet(encoded value.Encoded) bool {
	isPlaced := func(v *value.Value) bool {
		return v.Kind == value.None || v.Kind == value.Float && math.IsNaN(v.Float())
	}
	arguments, _ := encoded.Decode()
	return arguments.Any(func(v *value.Value) bool {
		return (v.Kind == value.Set || v.Kind == value.FrozenSet) && len(v.Items) > 1 && v.Any(isPlaced)
	})
}

func isReorderedByAddress(t *trial) bool {
	sorted := func(o *lang.Outcome) []byte { return slices.Sorted(slices.Values([]byte(o.Result + o.After))) }
	return len(t.breaches) > 0 && t.want.Kind == lang.Returned && t.got.Kind == lang.Returned &&
		slices.Equal(sorted(&t.want), sorted(&t.got.Outcome)) && hasUnsteadySet(t.arguments)
}

// reviewObstacle skips a trial that the old version could not have passed either. Any other obstacle is the change's doing.
func (x *subjectTarget) reviewObstacle(t *trial, limits lang.Limits) error {
	if t.standing != obstructed {
		return nil
	}
	isOwn := t.got.Details == nil || t.got.Kind != lang.Raised && (t.want.Result+t.want.After).MayBeOpaque() && !t.isHidden
	if t.isHidden { // it may hold a time or an address
		again, err := x.try(&pair{judge: x.fresh.judge}, []lang.Call{{Arguments: t.arguments}}, limits)
		if err != nil {
			return err
		}
		var own trial
		own.compare(t.want.Result, again[0].want.Result, x.Tolerance, wrongResult)
		own.compare(cmp.Or(t.want.After, t.want.Result), cmp.Or(again[0].want.After, t.want.Result), x.Tolerance, wrongArguments)
		isOwn = own.isHidden || len(own.breaches) > 0
	}
	if isOwn {
		t.standing, t.breaches, t.isHidden, t.isUnjudged, x.hindrance = skipped, nil, false, true, t.problem.Reason
	} else if t.got.Kind != lang.Raised {
		t.problem = &lang.Problem{Reason: x.mention(x.Name, t.arguments) + ": " + t.problem.Reason, Cure: "if that is meant, add --allow " + x.Name}
	}
	return nil
}

// setback is a difference on an extreme input. It is kept back while the search looks for an ordinary one.
type setback struct {
	input           *search.Input
	smallest, first *trial
	shrinks         int
}

func isExtreme(encoded value.Encoded) bool {
	arguments, _ := encoded.Decode()
	return holdsExtreme(arguments)
}

func holdsExtreme(v value.Value) bool {
	switch v.Kind {
	case value.Int:
		return v.Int.BitLen() > 40
	case value.TimeDelta:
		return v.At(0).Int.BitLen() > 55 // a thousand years, in microseconds
	case value.Float:
		size := math.Abs(v.Float())
		return !(size < 1e12) || size != 0 && size < 1e-9
	case value.Str:
		return len(v.Text) > 500 || strings.ContainsFunc(v.Text, func(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune("\n\r\t", r) })
	default:
		return len(v.Items) > 200 || slices.ContainsFunc(v.Items, holdsExtreme)
	}
}

// passesOver reports whether a difference is not worth shrinking, since extreme ones have led to nothing ordinary.
func (h *hunt) passesOver(t *trial) bool {
	return h.wavered[t.arguments] != nil || h.setback != nil && (h.setback.shrinks >= 4*maxExtremeShrinks || h.setback.shrinks >= maxExtremeShrinks && isExtreme(t.arguments))
}

func (h *hunt) keepsBack(input *search.Input, smallest, first *trial) bool {
	if h.change == nil || !isExtreme(smallest.arguments) || h.outOfTime() || h.isFinishing {
		return false
	}
	if h.setback == nil {
		h.setback = &setback{input: input, smallest: smallest, first: first}
	}
	h.setback.shrinks++
	return true
}

// overlooks has the search go on past a few inputs on which an old version, or a reference whose language has
// no fixed order, disagrees with itself. It may yet differ from the candidate on an input where it is steady.
func (h *hunt) overlooks(t *trial, err error) bool {
	if end := h.asUndecided(err); h.change == nil && h.spec.Language().Confirmations <= 1 || end == nil || !end.specFault || len(h.wavered) == maxWaverings {
		return false
	}
	if h.wavered == nil {
		h.wavered = map[value.Encoded]error{}
	}
	h.wavered[t.arguments] = err
	return true
}

// finishComparison reports a difference that was kept back, or else looks for a renamed parameter.
func (h *hunt) finishComparison() error {
	if h.refused {
		return nil
	}
	h.isFinishing = true
	if kept := h.setback; kept != nil {
		if err := h.refute(kept.smallest, kept.first, 0); err != nil {
			return err
		}
		h.noteWitness(h.statement.Name, kept.input.Arguments)
		h.noteRefusal(true)
		h.claims[0].Reason += "; only extreme inputs were found to differ"
		return nil
	}
	if len(h.wavered) > 0 {
		return h.wavered[slices.Min(slices.Collect(maps.Keys(h.wavered)))]
	}
	if h.change == nil || !h.change.ByName {
		return nil
	}
	for _, arguments := range h.callsByName() {
		t, err := h.tryOne(&h.searching, arguments, scaled(h.limits, secondChance))
		if err == nil && len(t.breaches) > 0 {
			err = h.refute(t, t, 0)
			h.noteRefusal(true)
		}
		if err != nil || h.claims[0].Status == verdict.Failed {
			return err
		}
	}
	return nil
}

// callsByName returns, for each function or method, an input that the search tried, with its arguments passed by name.
func (h *hunt) callsByName() (calls []value.Encoded) {
	fields := map[string][]domain.Field{}
	h.statement.Domain.Each(func(d *domain.Domain) {
		if d.Form == domain.Code && len(d.Parts) == 1 && fields[d.Name] == nil {
			fields[d.Name] = d.Parts[0].Fields
		} else if d.Form == domain.Arguments && fields[""] == nil {
			fields[""] = d.Fields
		}
	})
	mostNamed := map[string]int{}
	for _, kept := range h.retained {
		arguments, _ := kept.input.Arguments.Decode()
		isNew := false
		respell := func(callee string, given *value.Value) {
			var named int
			if *given, named = byName(*given, fields[callee]); named > mostNamed[callee] {
				mostNamed[callee], isNew = named, true
			}
		}
		if script, isScript := scriptOf(kept.input.Arguments); isScript {
			for _, call := range append([]value.Value{script.At(0)}, script.At(1).Items...) {
				if len(call.Items) > 0 {
					respell(call.Text, &call.Items[0])
				}
			}
			arguments = value.OfArguments([]value.Value{script}, nil)
		} else {
			respell("", &arguments)
		}
		if kept.want.Kind == lang.Returned && isNew && !arguments.Any(func(v *value.Value) bool { return v.Kind == value.Recipe }) {
			calls = append(calls, arguments.Encode())
		} else if isNew {
			clear(mostNamed) // a call that raises either way shows nothing
		}
		if len(calls) > 2*len(fields)+firstBatch {
			break
		}
	}
	return calls
}

func byName(arguments value.Value, fields []domain.Field) (value.Value, int) {
	positional, keywords := arguments.SplitArguments()
	kept := len(positional)
	for kept > 0 && kept <= len(fields) && !fields[kept-1].PositionalOnly {
		kept--
	}
	var named []value.Value
	for i := kept; i < len(positional); i++ {
		named = append(named, value.OfStr(fields[i].Name), positional[i])
	}
	return value.OfArguments(positional[:kept], slices.Concat(named, keywords)), len(named) / 2
}
