package sandbox

import (
	"maps"
	"math"
	"slices"
	"sync"
	"syscall"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/sys/unix"

	"proofmark/internal/sandbox/helper"
)

// The filters are compiled once, and encoded for a helper's plan.
var (
	guestFilter = sync.OnceValues(func() (string, error) {
		return encodeFilter(nativeRules(helper.PlaceholderPID, helper.ExecKey{helper.PlaceholderKeyFirst, helper.PlaceholderKeySecond}))
	})
	suiteFilter = sync.OnceValues(func() (string, error) { return encodeFilter(suiteRules()) })
)

func encodeFilter(rules []rule) (string, error) {
	filter, err := compileFilter(rules, "")
	var text []byte
	for _, instruction := range filter {
		text = helper.EncodeInstruction(text, syscall.SockFilter(instruction))
	}
	return string(text), err
}

// nativeRules let a guest that shares the host's process IDs signal only itself.
func nativeRules(pid int, key helper.ExecKey) []rule {
	self := is(0, uint64(pid))
	return append(guestRules(),
		allow("kill", self), allow("tkill", self), allow("tgkill", self), allow("prlimit64", self),
		allow("execve", condition{3, math.MaxUint64, key[0]}, condition{4, math.MaxUint64, key[1]}))
}

type program = []unix.SockFilter

// Offsets in struct seccomp_data.
const numberOffset, archOffset, argsOffset = 0, 4, 16

func load(offset int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
}

func ifEqual(value uint32, skipIfSo, skipIfNot int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(skipIfSo), Jf: uint8(skipIfNot)}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

var (
	allowed = verdict(unix.SECCOMP_RET_ALLOW)
	denied  = verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	absent  = verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))
)

// compileFilter builds the BPF program for an architecture ("" is this one).
// Calls of another architecture are denied, and x32 numbers match no rule.
// go-seccomp-bpf gives only the numbers: its assembler has no masked comparison.
func compileFilter(rules []rule, architecture string) (program, error) {
	info, err := arch.GetInfo(architecture)
	if err != nil {
		return nil, err
	}
	bodies := make(map[int]program, len(rules))
	for _, r := range rules {
		if number, ok := info.SyscallNames[r.name]; ok {
			bodies[number] = append(bodies[number], compileConditions(r.when)...)
		}
	}
	for number, body := range bodies {
		if body[0] != allowed {
			bodies[number] = append(body, denied)
		}
	}
	for _, name := range absentCalls {
		if number, ok := info.SyscallNames[name]; ok {
			bodies[number] = program{absent}
		}
	}
	header := program{load(archOffset), ifEqual(uint32(info.ID), 1, 0), denied, load(numberOffset)}
	return append(header, compileSearch(spansOf(bodies))...), nil
}

// compileConditions allows the call if all conditions hold, and otherwise falls through.
func compileConditions(conditions []condition) program {
	code := program{allowed}
	for _, c := range conditions {
		for half := range 2 { // both architectures are little-endian
			mask, value := uint32(c.mask>>(32*half)), uint32(c.value>>(32*half))
			if mask == 0 {
				continue
			}
			test := program{load(argsOffset + 8*c.arg + 4*half)}
			if mask != math.MaxUint32 {
				test = append(test, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask})
			}
			code = slices.Concat(test, program{ifEqual(value, 0, len(code))}, code)
		}
	}
	return code
}

// A span is the treatment of the calls numbered from first up to the next span.
type span struct {
	first int
	body  program
}

func spansOf(bodies map[int]program) []span {
	var spans []span
	for number := range slices.Max(slices.Collect(maps.Keys(bodies))) + 2 {
		body, ok := bodies[number]
		if !ok {
			body = program{denied}
		}
		if number == 0 || !slices.Equal(body, spans[len(spans)-1].body) {
			spans = append(spans, span{number, body})
		}
	}
	return spans
}

// compileSearch bisects the spans. The kernel runs a new filter on every call
// number as it loads it, so a linear one would slow each start.
func compileSearch(spans []span) program {
	if len(spans) == 1 {
		return spans[0].body
	}
	middle := len(spans) / 2
	below, above := compileSearch(spans[:middle]), compileSearch(spans[middle:])
	test := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: uint32(spans[middle].first)}
	if len(below) <= math.MaxUint8 {
		test.Jt = uint8(len(below))
		return slices.Concat(program{test}, below, above)
	}
	test.Jf = 1
	longJump := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JA, K: uint32(len(below))}
	return slices.Concat(program{test, longJump}, below, above)
}
