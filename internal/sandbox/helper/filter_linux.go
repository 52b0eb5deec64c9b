package helper

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"unsafe"
)

// An ExecKey unlocks execve, in argument registers that the call ignores. Only
// the helper knows it. A guest that could exec from a second thread would shed
// its parent-death signal.
type ExecKey [2]uint64

// A filter is compiled once, with these in place of what only a helper knows. One that was left
// in would allow less, not more: the guest could not signal itself, or would never start.
const (
	PlaceholderPID        = 0x7e57_0001
	PlaceholderKeyFirst   = 0x7e57_0002_7e57_0003
	PlaceholderKeySecond  = 0x7e57_0004_7e57_0005
	digitsOfAnInstruction = 16
)

// EncodeInstruction appends one instruction of BPF to a Plan's Filter.
func EncodeInstruction(filter []byte, i syscall.SockFilter) []byte {
	word := uint64(i.Code)<<48 | uint64(i.Jt)<<40 | uint64(i.Jf)<<32 | uint64(i.K)
	for digit := digitsOfAnInstruction - 1; digit >= 0; digit-- {
		filter = append(filter, "0123456789abcdef"[word>>(4*digit)&0xf])
	}
	return filter
}

func decodeFilter(text string, pid int, key ExecKey) ([]syscall.SockFilter, error) {
	if text == "" || len(text)%digitsOfAnInstruction != 0 {
		return nil, errors.New("it is cut short")
	}
	filter := make([]syscall.SockFilter, len(text)/digitsOfAnInstruction)
	for i := range filter {
		word, err := strconv.ParseUint(text[i*digitsOfAnInstruction:][:digitsOfAnInstruction], 16, 64)
		if err != nil {
			return nil, err
		}
		k := uint32(word)
		switch k {
		case PlaceholderPID:
			k = uint32(pid)
		case PlaceholderKeyFirst >> 32:
			k = uint32(key[0] >> 32)
		case PlaceholderKeyFirst & (1<<32 - 1):
			k = uint32(key[0])
		case PlaceholderKeySecond >> 32:
			k = uint32(key[1] >> 32)
		case PlaceholderKeySecond & (1<<32 - 1):
			k = uint32(key[1])
		}
		filter[i] = syscall.SockFilter{Code: uint16(word >> 48), Jt: uint8(word >> 40), Jf: uint8(word >> 32), K: k}
	}
	return filter, nil
}

// loadFilter confines the calling thread.
func loadFilter(text string, key ExecKey) error {
	filter, err := decodeFilter(text, os.Getpid(), key)
	if err != nil {
		return err
	}
	header := syscall.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := syscall.RawSyscall(sysSeccomp(), seccompSetFilter, 0, uintptr(unsafe.Pointer(&header)))
	return errorOf(errno)
}
