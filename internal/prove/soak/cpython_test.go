package soak

import (
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
	"proofmark/internal/lang/python"
)

// cpython is a running cpython.py. It needs no sandbox, since the grammar can write nothing that has effects.
type cpython struct {
	t        *testing.T
	requests io.Writer
	replies  io.Reader
}

func startCPython(t *testing.T) *cpython {
	interpreter, err := python.Find(t.Context(), os.Getenv("PROOFMARK_TEST_VENV"), ".")
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), interpreter.Path, "-B", "-S", "-W", "ignore", "cpython.py")
	command.Env = append(os.Environ(), "PYTHONPATH=../../lang/python/worker", "PYTHONHASHSEED=0")
	command.Stderr = os.Stderr
	c := &cpython{t: t}
	if c.requests, err = command.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if c.replies, err = command.StdoutPipe(); err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the end of the test's context kills it
	return c
}

func (c *cpython) ask(method string, args ...value.Value) value.Value {
	check := func(err error) {
		if err != nil {
			c.t.Fatalf("CPython failed to %s %s: %v", method, args[0].Text, err)
		}
	}
	request := value.Of(value.Tuple, append([]value.Value{value.OfStr(method)}, args...)...).Encode()
	_, err := c.requests.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(request))), request...))
	check(err)
	var size uint32
	check(binary.Read(c.replies, binary.LittleEndian, &size))
	encoded := make([]byte, size)
	_, err = io.ReadFull(c.replies, encoded)
	check(err)
	reply, err := value.Encoded(encoded).Decode()
	check(err)
	return reply
}

// load returns a program's syntax tree and a Tuple for each of its inputs.
func (c *cpython) load(p program) (tree value.Value, inputs []value.Value) {
	reply := c.ask("load", value.OfStr(p.source), value.OfStrs(p.inputs))
	return reply.At(0), reply.At(1).Items
}

// run calls the loaded program on the inputs with those numbers.
func (c *cpython) run(chosen []int) []ir.Result {
	numbers := value.Of(value.List)
	for _, i := range chosen {
		numbers.Items = append(numbers.Items, value.OfInt(i))
	}
	var results []ir.Result
	for _, reply := range c.ask("run", value.OfStr(entry), numbers).Items {
		result := ir.Result{Ending: ir.OutOfSteps, Left: reply.At(2).Items}
		switch reply.At(0).Text {
		case "returned":
			result.Ending, result.Value = ir.Returned, reply.At(1)
		case "raised":
			result.Ending, result.Exception = ir.Raised, reply.At(1).Texts()
		}
		results = append(results, result)
	}
	return results
}
