package lang

import (
	"testing"

	"proofmark/internal/core/value"
)

func record(kind Kind, details Request) value.Value {
	return value.Of(value.Tuple, value.OfInt(int(kind)), value.OfInt(1), value.OfBytes("N"), details.Value())
}

var raisedDetails = Request{"classes": value.OfStrs([]string{"builtins.KeyError", "builtins.LookupError"}), "message": value.OfStr("'a'")}

func TestOutcomeOfARaise(t *testing.T) {
	o, err := decodeOutcome(record(Raised, raisedDetails))
	if err != nil {
		t.Fatal(err)
	}
	if e := o.Exception; e.String() != "KeyError: 'a'" || !e.Is("builtins.LookupError") || e.Is("LookupError") {
		t.Errorf("got %+v", e)
	}
}

func TestImpossibleOutcomesAreRefused(t *testing.T) {
	for name, v := range map[string]value.Value{
		"no record":                  {},
		"an unknown kind":            record(Unstated+1, nil),
		"a raise of nothing":         record(Raised, nil),
		"a return with an exception": record(Returned, raisedDetails),
		"a worker's own crash":       record(Crashed, nil),
		"a result that is not bytes": value.Of(value.Tuple, value.OfInt(0), value.OfInt(0), value.OfInt(0)),
		"a kind that wraps to 0":     value.Of(value.Tuple, value.OfInteger(value.Power(2, 64)), value.OfInt(0), value.OfBytes("N")),
	} {
		if o, err := decodeOutcome(v); err == nil {
			t.Errorf("%s decodes to %+v", name, o)
		}
	}
}

func FuzzOutcome(f *testing.F) {
	numbers := value.Of(value.List, value.OfInt(1), value.OfInt(-1))
	lists := value.Of(value.List, numbers)
	f.Add([]byte(record(Returned, nil).Encode()))
	f.Add([]byte(record(Raised, raisedDetails).Encode()))
	f.Add([]byte(record(Unstated, Request{"at": numbers, "reached": numbers, "declared": numbers, "trace": lists, "broken": lists}).Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.Encoded(data).Decode()
		if err != nil {
			return
		}
		o, err := decodeOutcome(v)
		if err != nil {
			return
		}
		if o.Kind > Unstated || o.Steps < 0 || len(o.Reached) > maxListed || len(o.Trace) > maxTraced || len(o.Ran) > maxRan {
			t.Fatalf("out of bounds: %+v", o)
		}
		if o.Kind == Raised {
			_ = o.Exception.String()
		}
	})
}
