//go:build go1.21

package worker

import (
	"os"
	"reflect"
	"runtime"
	"strconv"
	"time"
)

// The kinds of outcome.
const (
	returned = 0
	raised   = 1
	overran  = 2
	unstated = 6
)

const (
	// Each frame tells proofmark that the worker is alive. It kills one whose call takes too long, so there is no timer here to keep the runtime from seeing a deadlock.
	frameTime  = 20 * time.Millisecond
	frameBytes = 256 << 10
	batchTime  = 250 * time.Millisecond
	batchBytes = 4 << 20

	failureSteps = 30
	maxReached   = 1000 // in one outcome; the rest wait for the next
)

// batch is calls to one function.
type batch struct {
	function                        reflect.Value
	calls                           []node
	traced                          map[int]bool
	steps                           int64
	isWatched, inDetail, isOneByOne bool
	keeps                           bool
	room                            int // the spare capacity that the arguments' slices are to have
	breakAt                         int // the item at which a loop over an iterator breaks, or 0

	parser                 parser
	before, after, results encoder

	records     wire
	count, sent int
}

func newBatch(request *node) *batch {
	operation, maxBytes := request.get("op").text, int(request.get("bytes").integer())
	b := &batch{
		function: functions[request.get("function").text], calls: request.get("calls").items, traced: map[int]bool{},
		steps: request.get("steps").integer(), inDetail: request.get("in_detail").isTrue(), isOneByOne: request.get("one_by_one").isTrue(),
		isWatched: request.get("watch").isTrue() || operation == "expect" || operation == "consult",
		keeps:     request.get("keep").isTrue(), room: int(request.get("room").integer()), breakAt: int(request.get("break").integer()),
	}
	b.results.maxBytes, b.before.maxBytes, b.after.maxBytes = maxBytes, batchBytes, batchBytes
	for _, index := range request.get("traced").items {
		b.traced[int(index.number)] = true
	}
	Locating = operation == "locate"
	return b
}

// supervise makes the calls in a goroutine of their own, which the meter can end.
func (b *batch) supervise() {
	goroutines, ended := runtime.NumGoroutine(), make(chan bool, 1)
	go func() {
		isComplete := false
		defer func() {
			if fault := recover(); fault != nil {
				send(replyDone, 1, append(wire{codeDict}.str("broken").str((&failure{}).of(fault).message), codeDictEnd))
				os.Exit(1)
			}
			ended <- isComplete
		}()
		b.run()
		isComplete = true
	}()
	isComplete, isSpent := await(ended)
	meter.Lock()
	if !isComplete {
		if !meter.overran {
			println("fatal error: it called runtime.Goexit")
			os.Exit(2)
		}
		isSpent = isSpent || runtime.NumGoroutine() > goroutines+1
		b.record(overran, nil, wire{}.str("limit").str("steps").str("spent").boolean(isSpent).place(meter.at), 0)
	}
	send(replyDone, b.count, b.records)
	if !isSpent { // or else the lock keeps what still runs from sending more
		meter.Unlock()
	}
}

// await gives up on a call that has overrun and still waits, as it may for a goroutine that was ended.
func await(ended <-chan bool) (isComplete, isStuck bool) {
	for {
		select {
		case isComplete = <-ended:
			return isComplete, false
		case <-stopped:
		}
		patience := time.NewTimer(frameTime)
		select {
		case isComplete = <-ended:
			patience.Stop()
			return isComplete, false
		case <-patience.C:
		}
		meter.Lock()
		isStuck = meter.overran
		meter.Unlock()
		if isStuck {
			return false, true
		}
	}
}

func (b *batch) run() {
	began := time.Now()
	var flushed time.Duration
	for i := range b.calls {
		if !b.call(&b.calls[i], b.traced[i]) {
			return
		}
		elapsed := time.Since(began)
		if elapsed > batchTime || b.sent+len(b.records) > batchBytes {
			return
		}
		if b.isOneByOne || elapsed-flushed > frameTime || len(b.records) > frameBytes {
			meter.Lock()
			send(replyMore, b.count, b.records)
			b.records, b.count, b.sent, flushed = b.records[:0], 0, b.sent+len(b.records), elapsed
			meter.Unlock()
		}
	}
}

func (b *batch) arguments(call *node) []reflect.Value {
	if call.code == codeStr {
		written[call.text]()
		return captured
	}
	b.parser.reset(call.text)
	given := b.parser.next()
	if given.code == codeTagged {
		given = given.items[0]
	}
	t := b.function.Type()
	if len(given.items) != t.NumIn() {
		panic("a call with " + strconv.Itoa(len(given.items)) + " arguments")
	}
	arguments := make([]reflect.Value, t.NumIn())
	for i := range arguments {
		arguments[i] = reflect.New(t.In(i)).Elem()
		fill(arguments[i], &given.items[i])
	}
	return arguments
}

// call reports whether the batch may go on.
func (b *batch) call(call *node, isTraced bool) bool {
	if isMute {
		b.record(unstated, nil, nil, 0)
		return true
	}
	arguments := b.arguments(call)
	lentSlices := b.lendAll(call, arguments)
	var before, result, details wire
	fits := true
	if b.isWatched {
		before, fits = b.before.encode(arguments, false)
	}
	startMeter(b.steps, isTraced)
	results, failed := invoke(b.function, arguments, b.breakAt)
	meter.Lock()
	defer meter.Unlock()
	if meter.overran { // in a goroutine that it started
		runtime.Goexit()
	}
	kind, extraSteps := returned, 0
	if failed != nil {
		kind, extraSteps, details = raised, failureSteps, details.failure(failed, b.inDetail)
	} else if fits {
		result, fits = b.results.encode(results, true)
		details = details.place(meter.at)
	}
	if b.isWatched && fits {
		var after wire
		if after, fits = b.after.encode(arguments, false); fits && string(after) != string(before) {
			details = details.str("before").bytes(before).str("after").bytes(after)
		}
	}
	if details = b.spill(details, lentSlices); !fits {
		kind, result, details = overran, nil, wire{}.str("limit").str("size")
	}
	if b.keeps {
		keep(results, result)
	}
	b.record(kind, result, details, extraSteps)
	return fits
}

func invoke(function reflect.Value, arguments []reflect.Value, breakAt int) (results []reflect.Value, failed *failure) {
	t := function.Type()
	hasError := t.NumOut() > 0 && t.Out(t.NumOut()-1) == errorType
	hasReturned := false
	defer func() {
		if cause := recover(); cause != nil || !hasReturned { // before Go 1.21, panic(nil) is recovered as nil
			failed = panicked(cause, hasError)
		}
	}()
	if t.IsVariadic() {
		results = function.CallSlice(arguments)
	} else {
		results = function.Call(arguments)
	}
	if hasReturned = true; hasError {
		if last := results[len(results)-1]; !last.IsNil() {
			return nil, returnedError(last.Interface().(error))
		}
		results = results[:len(results)-1]
	}
	for i := range results {
		results[i] = drained(results[i], breakAt)
	}
	return results, nil
}

// record adds the outcome of the call that has just ended. details are keys and values.
func (b *batch) record(kind int, result, details wire, extraSteps int) {
	steps := stopMeter() + int64(extraSteps)
	if reached := meter.reached[:min(len(meter.reached), maxReached)]; len(reached) > 0 {
		var ran []int
		for _, mark := range reached {
			if seen[mark] = kind != overran; mark < len(lines) && lines[mark] > 0 {
				ran = append(ran, lines[mark])
			}
		}
		details, meter.reached = details.str("reached").ints(reached).str("ran").ints(ran), meter.reached[len(reached):]
	}
	if len(meter.comparisons) > 0 && kind != overran {
		details = details.str("trace").trace()
	}
	if result == nil {
		result = wire{codeNone}
	}
	b.records = append(b.records.header(codeTuple, 4).int(kind).signed(steps).bytes(result), codeDict)
	b.records, b.count = append(append(b.records, details...), codeDictEnd), b.count+1
}
