//go:build go1.21

package worker

import (
	"reflect"
	"runtime"
	"sync"
	"unicode/utf8"
)

// The exported names here are for instrumented code. Its goroutines may race on the counters, which are only hints.

const (
	// MaxMarks is how many statements of a program can be instrumented.
	MaxMarks = 1 << 17
	// TicksPerStep makes a step about as long as one of Python's. A tick is one plain statement.
	TicksPerStep = 24

	unlimited      = 1 << 60
	firstPortion   = 1 << 14
	stepsPerFrame  = 20 // a deep stack costs far more to grow and to unwind than its calls do
	maxComparisons = 96
	passesKept     = 3 // of each comparison in a loop, besides the last
	maxComparedLen = 100
)

var (
	// Fuel is handed out in portions, so that the depth of the stack can be looked at now and then.
	fuel    int64 = unlimited
	seen    [MaxMarks]bool
	tracing bool
	// Locating asks for a call of Returning before each return.
	Locating bool

	meter struct {
		sync.Mutex
		allowed, granted int64
		overran          bool
		reached          []int
		at               place // where the call overran or returned
		depth            int   // of that return
		comparisons      []comparison
		passes           map[uint32]*[passesKept + 1]int // for each site, one more than where its passes are kept
	}
	// stopped hears of a goroutine that ran out of steps.
	stopped = make(chan struct{}, 1)
)

// Step is called before each statement.
func Step(mark uint32, ticks int64) {
	if fuel -= ticks; fuel < 0 || !seen[mark] {
		attend(mark)
	}
}

// Spend charges for work that is no statement.
func Spend(ticks int) {
	if fuel -= int64(ticks); fuel < 0 {
		refuel()
	}
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

type ordered interface {
	integer | ~float32 | ~float64 | ~string
}

// Bulk charges for a count of things that the runtime is about to make. One that no memory could hold is left to panic.
func Bulk[T integer](count T) T {
	if count > 0 && uint64(count) <= 1<<48 {
		Spend(int(count))
	}
	return count
}

// Copying charges for a string that is about to be added to.
func Copying[T ~string](text T) { Spend(len(text) / 16) }

//go:noinline
func attend(mark uint32) {
	if !seen[mark] {
		meter.Lock()
		seen[mark], meter.reached = true, append(meter.reached, int(mark))
		meter.Unlock()
	}
	if fuel < 0 {
		refuel()
	}
}

// refuel ends a goroutine that has had its allowance. No recover can stop that, as it could a panic.
//
//go:noinline
func refuel() {
	meter.Lock()
	used := meter.granted - fuel
	if !meter.overran && used < meter.allowed && !isDeeperThan(meter.allowed/TicksPerStep/stepsPerFrame) {
		meter.granted = min(4*used, meter.allowed)
		fuel = meter.granted - used
		meter.Unlock()
		return
	}
	if !meter.overran {
		meter.overran, meter.at = true, innermost()
	}
	meter.Unlock()
	select {
	case stopped <- struct{}{}:
	default:
	}
	runtime.Goexit()
}

func isDeeperThan(frames int64) bool {
	var one [1]uintptr
	return frames < 1<<24 && runtime.Callers(int(frames), one[:]) > 0
}

func startMeter(steps int64, isTraced bool) {
	meter.Lock()
	defer meter.Unlock()
	meter.allowed, meter.overran, meter.at, meter.depth = min(steps, unlimited/TicksPerStep/8)*TicksPerStep, false, place{}, 0
	meter.granted = min(meter.allowed, firstPortion)
	fuel, tracing = meter.granted, isTraced
	if meter.comparisons = meter.comparisons[:0]; isTraced {
		meter.passes = map[uint32]*[passesKept + 1]int{}
	}
}

// stopMeter returns the steps that were taken. The caller holds the lock.
func stopMeter() int64 {
	used := min(meter.granted-fuel, meter.allowed)
	fuel, meter.granted, tracing = unlimited, unlimited, false
	if meter.overran {
		used = meter.allowed
	}
	return used / TicksPerStep
}

// Returning notes the return that is nearest to the caller, and of those the last.
func Returning() {
	var frames [64]uintptr
	depth := runtime.Callers(0, frames[:])
	meter.Lock()
	defer meter.Unlock()
	if depth < len(frames) && (meter.depth == 0 || depth <= meter.depth) {
		meter.at, meter.depth = innermost(), depth
	}
}

type comparison struct {
	site        uint32
	pass        int
	isModulo    bool
	left, right any
}

//go:noinline
func note(site uint32, left, right any, isModulo bool) {
	meter.Lock()
	defer meter.Unlock()
	if len(meter.comparisons) >= maxComparisons {
		tracing = false
		return
	}
	places := meter.passes[site]
	if places == nil {
		places = new([passesKept + 1]int)
		meter.passes[site] = places
	}
	pass := 0
	for pass < passesKept && places[pass] != 0 {
		pass++
	}
	if places[pass] == 0 {
		meter.comparisons = append(meter.comparisons, comparison{})
		places[pass] = len(meter.comparisons)
	}
	meter.comparisons[places[pass]-1] = comparison{site, pass, isModulo, left, right}
	// Noting costs many times what comparing does, so a long call is traced only at its start.
	tracing = meter.granted <= 4*firstPortion
}

func (w wire) trace() wire {
	var entries wire
	count := 0
	for _, c := range meter.comparisons {
		if isShort(c.left) && isShort(c.right) {
			entries = entries.header(codeTuple, 5).int(int(c.site)).int(c.pass).boolean(c.isModulo).scalar(c.left).scalar(c.right)
			count++
		}
	}
	return append(w.header(codeList, count), entries...)
}

func isShort(operand any) bool {
	v := reflect.ValueOf(operand)
	return v.Kind() != reflect.String || v.Len() <= maxComparedLen && utf8.ValidString(v.String())
}

func (w wire) scalar(operand any) wire {
	switch v := reflect.ValueOf(operand); {
	case v.CanInt():
		return w.signed(v.Int())
	case v.CanUint():
		return w.unsigned(v.Uint())
	case v.CanFloat():
		return w.float(v.Float())
	default:
		return w.str(v.String())
	}
}
