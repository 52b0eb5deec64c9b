package verify_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/testneed"
	"proofmark/internal/verify"
)

const contractHeader = `from typing import Annotated, Any, Iterator, Literal, TypedDict
from proofmark import Between, Length, Matches, spec
`

func toolRequest(tb testing.TB, code, contract string) verify.Request {
	tb.Helper()
	box, err := openSandbox()
	if err != nil {
		testneed.Missing(tb, "no sandbox: %v", err)
	}
	request := verify.Request{Root: tb.TempDir(), Python: "python3", Sandbox: box, Settings: verify.DefaultSettings()}
	request.Submitted = &verify.Submitted{Code: code, Spec: contractHeader + contract}
	return request
}

func openMonitor(tb testing.TB, code, contract string) *verify.Monitor {
	tb.Helper()
	monitor, err := verify.OpenMonitor(tb.Context(), toolRequest(tb, code, contract), "")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(monitor.Close)
	return monitor
}

// watched is a call, with the whole of its result or a part of its reason.
type watched struct {
	arguments string
	kind      verify.ObservationKind
	want      string
}

func watch(t *testing.T, monitor *verify.Monitor, calls ...watched) (last verify.Observation) {
	t.Helper()
	for _, call := range calls {
		last = monitor.Call(t.Context(), json.RawMessage(call.arguments))
		isRight := last.Result == nil && strings.Contains(last.Reason, call.want)
		if call.kind == verify.Answered {
			isRight = string(last.Result) == call.want
		}
		if last.Kind != call.kind || !isRight || strings.Contains(last.Reason, "SECRET") || (last.Kind == verify.Breached) != (last.Witness.Arguments != nil) {
			t.Errorf("%.200s: got %s %.200s %q, want %s %.200s", call.arguments, last.Kind, last.Result, last.Reason, call.kind, call.want)
		}
	}
	return last
}

const shapes = `from dataclasses import dataclass
from enum import Enum
@dataclass
class Point:
    x: int
class Colour(Enum):
    RED = 1
`

func TestMonitorHoldsArgumentsToTheDeclaredDomain(t *testing.T) {
	monitor := openMonitor(t, shapes+"def echo(n=1, **given):\n    return {'n': n, **given}\n", shapes+`
class Row(TypedDict):
    id: int
@spec
def echo(n: int = 1, *, small: Annotated[int, Between(0, 9)] = 0, ratio: float = 0.0, either: float | int | None = None, flag: bool = False,
         text: Annotated[str, Length(1, 3)] = "a", code: Annotated[str, Matches(r"[a-z]+")] = "a", mode: Literal["r", 1] = "r",
         rows: list[dict[str, int]] = [], pair: tuple[int, str] = (0, ""), tags: set[int] = set(), row: Row = {}, point: Point = Point(0),
         colour: Colour = Colour.RED, free: Any = None) -> dict[str, Any]:
    """Gives back its arguments.

    All of them.
    """
@echo.requires
def is_lucky(n):
    return n != 13
@echo.ensures
def keeps(n, result):
    return result["n"] == n
`)
	huge := strings.Repeat("9", 5000)
	watch(t, monitor,
		watched{``, verify.Answered, `{"n":1}`},
		watched{`{"n":` + huge + `,"ratio":2,"either":2,"text":"xyz"}`, verify.Answered, `{"n":` + huge + `,"ratio":2.0,"either":2,"text":"xyz"}`},
		watched{`{"rows":[{"z":1,"a":2}],"pair":[1,"é"],"tags":[3],"free":[{}]}`, verify.Answered, `{"n":1,"rows":[{"z":1,"a":2}],"pair":[1,"é"],"tags":[3],"free":[{}]}`},
		watched{`{"row":{"id":1},"point":{"x":2},"colour":"RED"}`, verify.Answered, `{"n":1,"row":{"id":1},"point":{"x":2},"colour":"RED"}`},
		watched{`{"n":true}`, verify.Misfit, "n must be an integer"},
		watched{`{"n":1.0}`, verify.Misfit, "n must be an integer"},
		watched{`{"n":13}`, verify.Misfit, "requires is_lucky"},
		watched{`{"flag":1}`, verify.Misfit, "flag must be false or true"},
		watched{`{"small":10}`, verify.Misfit, "small must be an integer of 0 to 9"},
		watched{`{"ratio":` + huge + `}`, verify.Misfit, "ratio must be a number"},
		watched{`{"text":"SECRET"}`, verify.Misfit, "text must be a string of 1 to 3 characters"},
		watched{`{"code":"a\n"}`, verify.Misfit, "code must be a string that matches the Python regex [a-z]+"},
		watched{`{"mode":true}`, verify.Misfit, `mode must be "r" or 1`},
		watched{`{"rows":[{},{"SECRET":"1"}]}`, verify.Misfit, "rows[1][...] must be an integer"},
		watched{`{"pair":[1]}`, verify.Misfit, "pair must be an array of exactly 2"},
		watched{`{"tags":[1,1]}`, verify.Misfit, "tags must hold no item twice"},
		watched{`{"row":{}}`, verify.Misfit, "row lacks the member id"},
		watched{`{"other":1}`, verify.Misfit, "no argument 'other'"},
		watched{`{"n":1,"n":2}`, verify.Misfit, "two members"},
		watched{`[1]`, verify.Misfit, "JSON object"},
	)
	if monitor.Function() != "echo" || monitor.Description() != "Gives back its arguments.\n\nAll of them." {
		t.Errorf("%s: %q", monitor.Function(), monitor.Description())
	}
	for _, want := range []string{
		`"small":{"type":"integer","minimum":0,"maximum":9,"default":0}`, `"text":{"type":"string","minLength":1,"maxLength":3`,
		`"flag":{"type":"boolean"`, `"required":[],"additionalProperties":false}`,
	} {
		if !strings.Contains(string(monitor.Schema()), want) {
			t.Errorf("%s lacks %s", monitor.Schema(), want)
		}
	}
}

const sizeContract = `
@spec
def size(how: str, items: list[int] = []) -> Any:
    if how == "odd":
        raise KeyError("too odd")
    while how == "slow oracle":
        [0] * 10**10
    return {"bytes": b"x", "large": "x" * 4_000_000, "huge": "x" * 5_000_000}.get(how) if how in ("bytes", "large", "huge") else len(items)
@size.raises(ValueError)
def is_empty(how):
    return how in ("", "lenient")
`

const sizeTool = `import os, time
calls = []
def size(how, items=[]):
    calls.append(how)
    if how == "": raise ValueError("nothing to do")
    if how == "odd": raise KeyError
    if how == "raise": raise type("SECRET", (Exception,), {})("SECRET")
    if how == "die": os._exit(1)
    if how == "sleep": time.sleep(600)
    while how == "hang": pass
    if how == "change": return items.append(0) or 0
    if how == "wrong" or how == "second" and len(calls) > 1: return "SECRET"
    return {"bytes": b"x", "large": "x" * 4_000_000}.get(how) if how in ("bytes", "large") else len(items)
`

var stillWorks = watched{`{"how":"well","items":[1,2]}`, verify.Answered, "2"}

func TestMonitorJudgesEachCall(t *testing.T) {
	monitor := openMonitor(t, sizeTool, sizeContract)
	watch(t, monitor,
		watched{`{"how":""}`, verify.Declined, "is empty"},
		watched{`{"how":"odd"}`, verify.Declined, "too odd"},
		watched{`{"how":"second"}`, verify.Breached, "depends on earlier calls"},
		watched{`{"how":"lenient"}`, verify.Breached, "returns where it must raise"},
		watched{`{"how":"raise"}`, verify.Breached, "raises an exception"},
		watched{`{"how":"change","items":[]}`, verify.Breached, "leaves its arguments wrong"},
		watched{`{"how":"bytes"}`, verify.Lost, "cannot travel as JSON"},
		watched{`{"how":"large"}`, verify.Answered, `"` + strings.Repeat("x", 4_000_000) + `"`},
		watched{`{"how":"huge"}`, verify.Lost, "the contract ran out"},
		watched{`{"how":"slow oracle"}`, verify.Lost, "the contract ran out"},
		watched{`{"how":"die"}`, verify.Lost, "ended its process"},
		stillWorks,
		watched{`{"how":"hang"}`, verify.Lost, "did not end"},
		watched{`{"how":"sleep"}`, verify.Lost, "did not end"},
		stillWorks,
	)
}

func TestMonitorWitnessRefutesTheToolInACheck(t *testing.T) {
	const code = "import zlib\ndef size(how):\n    return 'SECRET' if zlib.crc32(how.encode()) == 907060870 else 1\n"
	const contract = "@spec\ndef size(how: str) -> int: ...\n@size.ensures\ndef is_small(result):\n    return int(result) < 2\n"
	got := watch(t, openMonitor(t, code, contract), watched{`{"how":"hello"}`, verify.Breached, "breaks its ensures is_small"})
	request := toolRequest(t, code, contract)
	request.Earlier, request.Settings.NoProofs = []verdict.Witness{got.Witness}, true
	check(t, request, verdict.Failed)
}

func TestMonitorDoesNotBlameTheToolForAWaveringContract(t *testing.T) {
	monitor := openMonitor(t, "def f():\n    return 0\n", "import itertools\nCOUNT = itertools.count(1)\n@spec\ndef f() -> int:\n    return next(COUNT)\n")
	watch(t, monitor, watched{`{}`, verify.Lost, "disagrees with itself"})
}

func TestMonitorOutlivesACancelledCall(t *testing.T) {
	monitor := openMonitor(t, sizeTool, sizeContract)
	watch(t, monitor, stillWorks)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if got := monitor.Call(ctx, json.RawMessage(`{"how":"sleep"}`)); got.Kind != verify.Lost || !strings.Contains(got.Reason, "cancelled") {
		t.Errorf("got %+v", got)
	}
	watch(t, monitor, stillWorks)
	monitor.Close()
	watch(t, monitor, watched{stillWorks.arguments, verify.Lost, "shut down"})
}

func TestMonitorLoadsTheToolOnlyForACallThatFits(t *testing.T) {
	watch(t, openMonitor(t, "raise SystemExit\n", sizeContract),
		watched{`{}`, verify.Misfit, "lacks the argument how"}, watched{stillWorks.arguments, verify.Lost, "dies on import"})
}

func TestOpenMonitorRefuses(t *testing.T) {
	const two = "@spec\ndef f(x: int) -> int: return x\n@spec\ndef g(x: int) -> int: return x\n"
	for _, each := range []struct{ contract, function, want string }{
		{two, "", "several functions, f, g"},
		{two, "h", "no function h"},
		{"@spec\ndef f(x: list[bytes]) -> int: return 1\n", "", "parameter x of f cannot travel as JSON"},
		{"@spec\ndef f(x: int) -> dict[int, int]: return {}\n", "", "result of f cannot travel as JSON"},
		{"@spec\ndef f(*x: int) -> int: return 1\n", "", "*args"},
		{"@spec\ndef f(x: int) -> int: ...\n", "", "makes no claim"},
	} {
		if _, err := verify.OpenMonitor(t.Context(), toolRequest(t, "", each.contract), each.function); err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("got %v, want an error with %q", err, each.want)
		}
	}
	request := toolRequest(t, sizeTool, sizeContract)
	request.Settings.Invariants = verify.DefaultInvariants()
	if _, err := verify.OpenMonitor(t.Context(), request, ""); err == nil || !strings.Contains(err.Error(), "imports os") {
		t.Errorf("got %v", err)
	}
}
