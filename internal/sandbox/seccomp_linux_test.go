package sandbox

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"proofmark/internal/sandbox/helper"
)

// filterMachine runs a filter in an interpreter, and so for any architecture.
func filterMachine(t *testing.T, filter program) func(architecture arch.AuditArch, number int, args [6]uint64) uint32 {
	var instructions []bpf.Instruction
	for _, i := range filter {
		instructions = append(instructions, bpf.RawInstruction{Op: i.Code, Jt: i.Jt, Jf: i.Jf, K: i.K}.Disassemble())
	}
	machine, err := bpf.NewVM(instructions)
	must(t, err)
	return func(architecture arch.AuditArch, number int, args [6]uint64) uint32 {
		words := []uint32{uint32(number), uint32(architecture), 0, 0}
		for _, arg := range args {
			words = append(words, uint32(arg), uint32(arg>>32))
		}
		data, err := binary.Append(nil, binary.BigEndian, words) // the order in which the interpreter loads
		must(t, err)
		action, err := machine.Run(data)
		must(t, err)
		return uint32(action)
	}
}

func actionByRules(rules []rule, name string, args [6]uint64) uint32 {
	if slices.Contains(absentCalls, name) {
		return absent.K
	}
	for _, r := range rules {
		if r.name == name && !slices.ContainsFunc(r.when, func(c condition) bool { return args[c.arg]&c.mask != c.value }) {
			return allowed.K
		}
	}
	return denied.K
}

func TestFilterAgreesWithItsRules(t *testing.T) {
	rules := nativeRules(1234, helper.ExecKey{0x1111111122222222, 0x3333333344444444})
	// The arguments that satisfy each rule, and the same with one bit changed.
	samples := map[string][][6]uint64{}
	for _, r := range rules {
		var args [6]uint64
		for _, c := range r.when {
			args[c.arg] = c.value
		}
		samples[r.name] = append(samples[r.name], args)
		for _, c := range r.when {
			for bit := range 64 {
				changed := args
				changed[c.arg] ^= 1 << bit
				samples[r.name] = append(samples[r.name], changed)
			}
		}
	}
	for architecture, foreign := range map[string]*arch.Info{"amd64": arch.I386, "arm64": arch.ARM} {
		info, err := arch.GetInfo(architecture)
		must(t, err)
		filter, err := compileFilter(rules, architecture)
		must(t, err)
		action := filterMachine(t, filter)
		for number := range 1024 {
			name := info.SyscallNumbers[number]
			for _, args := range append(samples[name], [6]uint64{}, [6]uint64{math.MaxUint64}) {
				if got, want := action(info.ID, number, args), actionByRules(rules, name, args); got != want {
					t.Fatalf("%s %d (%s) %x: got %#x, want %#x", architecture, number, name, args, got, want)
				}
			}
			if action(foreign.ID, number, [6]uint64{}) != denied.K || action(info.ID, number|arch.X32.SeccompMask, [6]uint64{}) != denied.K {
				t.Fatalf("%s lets through call %d of another convention", architecture, number)
			}
		}
		if action(info.ID, info.SyscallNames["clone"], [6]uint64{uint64(unix.SIGCHLD)}) != denied.K {
			t.Errorf("%s allows a fork", architecture)
		}
	}
}

func TestRulesNameRealCalls(t *testing.T) {
	names := slices.Clone(absentCalls)
	for _, r := range nativeRules(1, helper.ExecKey{}) {
		names = append(names, r.name)
	}
	for _, name := range names {
		_, onAMD64 := arch.X86_64.SyscallNames[name]
		_, onARM64 := arch.AARCH64.SyscallNames[name]
		if !onAMD64 && !onARM64 {
			t.Errorf("no architecture has %s", name)
		}
	}
	// A table that spelled this call otherwise would leave arm64 without stat.
	if name := arch.AARCH64.SyscallNumbers[79]; !slices.Contains(names, name) {
		t.Errorf("%s is not allowed", name)
	}
}
