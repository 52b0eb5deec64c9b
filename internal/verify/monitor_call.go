package verify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/plainjson"
	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// ObservationKind says what became of a monitored call.
type ObservationKind string

// The kinds.
const (
	Answered ObservationKind = "answered" // the contract held
	Declined ObservationKind = "declined" // it raised, as the contract says
	Misfit   ObservationKind = "misfit"   // the arguments are malformed, too large or outside the domain; the tool did not run
	Lost     ObservationKind = "lost"     // a hang, a death or an overrun, or the contract could not decide
	Breached ObservationKind = "breached" // the contract broke
)

// Observation is a monitored call.
type Observation struct {
	Kind   ObservationKind
	Result json.RawMessage // if Answered
	// Reason is in the words of the contract and of proofmark, never in the tool's.
	Reason  string
	Witness verdict.Witness // if Breached
}

const maxRemarkBytes = 300

func lost(reason string) Observation { return Observation{Kind: Lost, Reason: reason} }

func misfit(reason string) Observation { return Observation{Kind: Misfit, Reason: reason} }

// Call runs the tool on a JSON object of its arguments by name, and judges the call as a check would.
// It is not for concurrent use.
func (m *Monitor) Call(ctx context.Context, arguments json.RawMessage) Observation {
	switch {
	case m.isClosed || m.life.Err() != nil:
		return lost("the tool has been shut down")
	case ctx.Err() != nil:
		return lost("the call was cancelled")
	case len(bytes.TrimSpace(arguments)) == 0:
		arguments = json.RawMessage("{}")
	}
	named, err := plainjson.Read(arguments)
	if err != nil {
		return misfit("the arguments' text cannot be used: " + err.Error())
	}
	if named.Kind != value.Dict {
		return misfit("the arguments must be a JSON object, with a member for each parameter")
	}
	x := m.target
	x.clock.Restart()
	x.branches = branches{}
	stopWatching := context.AfterFunc(ctx, m.endWorkers)
	observation, err := m.observe(named.Encode())
	if !stopWatching() {
		m.replaceWorkers()
	}
	x.searching.judge.Undisturb()
	x.searching.candidate.Undisturb()
	var load *lang.LoadError
	switch {
	case err == nil:
		return observation
	case ctx.Err() != nil || m.life.Err() != nil:
		return lost("the call was cancelled")
	case errors.As(err, &load):
		return lost("the tool or its contract dies on import")
	case errors.Is(err, lang.ErrBudget), errors.Is(err, lang.ErrSilent):
		return lost(fmt.Sprintf("the call did not end within %s", monitorBudget))
	default:
		return lost(err.Error())
	}
}

func (m *Monitor) observe(named value.Encoded) (Observation, error) {
	x := m.target
	fitted, err := m.ask(&x.searching, "fit", named)
	switch {
	case err != nil:
		return Observation{}, err
	case fitted.Kind == lang.Discarded:
		return misfit(fitted.Reason), nil
	case fitted.Kind == lang.Overran && fitted.Limit == lang.OfSize:
		return misfit("the arguments are too large; send less"), nil
	case fitted.Kind != lang.Returned:
		return lost("the contract could not decide whether the arguments are in its domain"), nil
	}
	decoded, err := fitted.Result.Decode()
	if err != nil {
		return misfit("the arguments are too large; send less"), nil //nolint:nilerr // it is the caller's fault, not the monitor's
	}
	arguments := value.OfArguments(decoded.SplitArguments()).Encode()
	t, err := (&refuter{session: x.session, target: x}).tryOne(&x.searching, arguments, monitorLimits)
	switch {
	case err != nil:
		return Observation{}, err
	case t.hasCrashed():
		x.searching.candidate.Close()
		return lost("the tool ended its process"), nil
	case t.standing == faulty:
		return lost("the contract is at fault on these arguments: " + shorten(t.problem.Reason, maxRemarkBytes)), nil
	case len(t.breaches) > 0:
		return m.confirm(named, t), nil
	case t.standing == discarded:
		unmet, err := m.ask(&x.searching, "unmet", arguments)
		if err != nil {
			return Observation{}, err
		}
		return misfit(cmp.Or(unmet.Reason, "the arguments are outside the contract's domain")), nil
	case t.standing == raised:
		return Observation{Kind: Declined, Reason: m.grounds(t)}, nil
	case t.standing == returned && x.HasOracle && t.want.Kind == lang.Returned:
		return answer(t.want.Result), nil // equal results can differ in JSON: in a type, an order, or a field that the oracle lacks
	case t.standing == returned:
		return answer(t.got.Result), nil
	default:
		return lost(whyUndecided(t)), nil
	}
}

func answer(sent value.Encoded) Observation {
	result, err := sent.DecodeInert()
	if err != nil {
		return lost("the result is too large, or cannot be read")
	}
	text, err := plainjson.Write(result)
	if err != nil {
		return lost("the result cannot travel as JSON: " + err.Error())
	}
	return Observation{Kind: Answered, Result: text}
}

// grounds says why the contract has a call raise.
func (m *Monitor) grounds(t *trial) string {
	if len(t.want.Declared) == 0 {
		return shorten(cmp.Or(t.want.Exception.Message, t.want.Exception.Name()), maxRemarkBytes)
	}
	predicate := m.target.Raises[t.want.Declared[0]]
	if predicate.Name == "lambda" || strings.Trim(predicate.Name, "_") == "" {
		return "the contract refuses it where " + shorten(predicate.Text, maxRemarkBytes)
	}
	return "the contract refuses it: " + strings.TrimSpace(strings.ReplaceAll(predicate.Name, "_", " "))
}

func whyUndecided(t *trial) string {
	switch {
	case t.standing == obstructed:
		return "the contract could not judge the call, which needs what the sandbox denies or gives an object that cannot be read"
	case t.standing == skipped || t.predicateLimit != "":
		return "the contract ran out of time, stack, memory or room on these arguments, so nothing could be released"
	case t.got.Limit == lang.OfTime || t.got.Limit == lang.OfSteps:
		return fmt.Sprintf("the tool did not end within %s", monitorLimits.Time)
	default:
		return "the tool " + stoppedReason(&t.got.Outcome)
	}
}

// confirm tries a breach again in fresh workers. Only a contract that wavers clears the tool: one that is
// wrong only after earlier calls, or by chance, has still been seen to be wrong.
func (m *Monitor) confirm(named value.Encoded, t *trial) Observation {
	x := m.target
	x.searching.candidate.Close()
	defer x.fresh.judge.Close()
	defer x.fresh.candidate.Close()
	breached := Observation{Kind: Breached, Reason: x.Name + " " + m.accuse(t), Witness: verdict.Witness{Statement: x.Name, Arguments: []byte(t.arguments)}}
	x.clock.Restart()
	calls := []lang.Call{{Arguments: t.arguments}}
	var again, opinions []trial
	_, err := m.ask(&x.fresh, "fit", named)
	if err == nil {
		again, err = x.try(&x.fresh, calls, monitorLimits)
	}
	if err == nil {
		opinions, err = x.try(&pair{judge: x.fresh.judge, inDetail: true}, slices.Repeat(calls, secondOpinions), monitorLimits)
	}
	switch {
	case slices.ContainsFunc(slices.Concat(again, opinions), func(other trial) bool { return !x.agrees(&t.want, &other.want) }):
		x.searching.judge.Close()
		return lost("the contract disagrees with itself on these arguments, so nothing could be released")
	case err != nil && len(again) == 0:
		breached.Reason += "; it could not be tried again in a fresh process"
	case len(again[0].breaches) == 0:
		breached.Reason += "; it does not do so in a fresh process, so it depends on earlier calls or on chance"
	}
	return breached
}

// accuse says how a claim broke. Unlike explain it names no exception, whose class or message might carry the result.
func (m *Monitor) accuse(t *trial) string {
	x, b := m.target, t.breaches[0]
	switch b.manner {
	case falsified:
		return "breaks its ensures " + x.Ensures[b.claim-x.ensuresClaim(0)].Name
	case wrongArguments:
		return "leaves its arguments wrong"
	case wrongException:
		return "raises an exception that its contract does not allow there"
	case wrongAwait:
		return "and its contract differ in whether it is a coroutine function"
	default:
		return x.reason(t, b)
	}
}
