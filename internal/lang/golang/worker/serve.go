//go:build go1.21

// Package worker is linked with the code under test, and answers proofmark's requests from inside the sandbox.
// The user's toolchain compiles it, so it keeps to Go 1.21 and the standard library.
package worker

import (
	"io"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
)

// What follows a reply.
const (
	replyMore = iota
	replyDone
)

// maxStack is a quarter of Go's own limit, which endless recursion would take seconds to reach.
const maxStack = 250 << 20

var (
	registered = map[string]reflect.Value{}
	functions  = map[string]reflect.Value{} // as the spec spells them
	called     = map[string]bool{}
	written    = map[string]func(){}
	captured   []reflect.Value

	channel struct {
		in  io.Reader
		out io.Writer
	}
	// lines has, for each mark, its line in the candidate's own file, or 0.
	lines []int
	// isMute is for the side that stands in for a missing spec.
	isMute bool
)

// Register makes a function callable.
func Register(name string, function any) {
	registered[name] = reflect.ValueOf(function)
	functions[name] = registered[name]
}

// Write makes a call's text usable. run evaluates it, with its callee given to Capture.
func Write(text string, run func()) { written[text] = run }

// Capture returns a function that takes what another does, and only keeps its arguments.
func Capture[F any](function F) F {
	t := reflect.TypeOf(function)
	return reflect.MakeFunc(t, func(arguments []reflect.Value) []reflect.Value {
		captured = append([]reflect.Value{}, arguments...)
		results := make([]reflect.Value, t.NumOut())
		for i := range results {
			results[i] = reflect.Zero(t.Out(i))
		}
		return results
	}).Interface().(F)
}

// Serve answers requests until proofmark has no more.
func Serve(in, out int) {
	debug.SetMaxStack(maxStack)
	channel.in, channel.out = os.NewFile(uintptr(in), "requests"), os.NewFile(uintptr(out), "replies")
	for {
		var header [4]byte
		if _, err := io.ReadFull(channel.in, header[:]); err != nil {
			os.Exit(0)
		}
		body := make([]byte, littleEndian(string(header[:])))
		if _, err := io.ReadFull(channel.in, body); err != nil {
			os.Exit(0)
		}
		switch request := (&parser{rest: string(body)}).next(); request.get("op").text {
		case "load":
			load(&request)
		case "reload": // the package keeps its state, but every line is reported again
			forgetMarks()
			send(replyDone, 1, wire{codeDict, codeDictEnd})
		case "recall":
			recall()
		default:
			// Each function's search must find its own way through the helpers that it shares with others.
			if name := request.get("function").text; !called[name] {
				called[name] = true
				forgetMarks()
			}
			newBatch(&request).supervise()
		}
	}
}

func forgetMarks() {
	meter.Lock()
	defer meter.Unlock()
	seen, meter.reached = [MaxMarks]bool{}, nil
}

// load has little to do, since the packages are initialised by now. proofmark has read their declarations.
func load(request *node) {
	qualifier, isMute = request.get("package").text+".", request.get("mute").isTrue()
	for _, line := range request.get("lines").items {
		lines = append(lines, int(line.number))
	}
	for _, file := range request.get("files").items {
		projectFiles[file.text] = true
	}
	for _, path := range request.get("packages").items {
		projectPackages[path.text] = true
	}
	for pairs := request.get("aliases").items; len(pairs) > 0; pairs = pairs[2:] {
		aliases[pairs[0].text] = pairs[1].text
	}
	lined, branches := wire{codeDict}, wire{codeDict}
	for _, wanted := range request.get("functions").items {
		found := request.get("declared").get(wanted.text)
		if found.code == codeNone {
			found = request.get("declared").get(strings.ToLower(strings.ReplaceAll(wanted.text, "_", "")))
		}
		if found.code != codeNone { // its own name, its line, and its branches
			functions[wanted.text] = registered[found.items[0].text]
			lined, branches = lined.str(wanted.text).int(int(found.items[1].number)), append(branches.str(wanted.text), found.items[2].text...)
		}
	}
	reply := append(wire{codeDict}.str("functions"), append(lined, codeDictEnd)...)
	reply = append(reply.str("branches"), append(branches, codeDictEnd)...)
	send(replyDone, 1, append(reply, codeDictEnd))
}

func send(state, count int, records wire) {
	message := append(make(wire, 4, 32+len(records)).header(codeTuple, 2).int(state).header(codeList, count), records...)
	copy(message, wire{}.header(0, len(message)-4)[1:])
	if _, err := channel.out.Write(message); err != nil {
		os.Exit(0)
	}
}
