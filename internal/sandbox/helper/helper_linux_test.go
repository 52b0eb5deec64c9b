package helper

import (
	"math"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestItIsInitialisedBeforeAllThatUseFmt(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	imports := strings.Fields(string(output))
	if err != nil || !slices.Contains(imports, "syscall") {
		t.Fatalf("go list: %v: %s", err, output)
	}
	for _, late := range []string{"reflect", "strings", "unicode"} {
		if slices.Contains(imports, late) {
			t.Errorf("it imports %s, so every sandbox would wait for most of the binary's packages", late)
		}
	}
}

func TestKernelInterfaceIsThatOfUnix(t *testing.T) {
	var mount unix.MountAttr
	var ruleset unix.LandlockRulesetAttr
	for i, pair := range [][2]uintptr{
		{sysCloseRange, unix.SYS_CLOSE_RANGE}, {sysMountSetattr, unix.SYS_MOUNT_SETATTR}, {sysGetrandom(), unix.SYS_GETRANDOM}, {sysSeccomp(), unix.SYS_SECCOMP},
		{sysLandlockCreateRuleset, unix.SYS_LANDLOCK_CREATE_RULESET}, {sysLandlockAddRule, unix.SYS_LANDLOCK_ADD_RULE}, {sysLandlockRestrictSelf, unix.SYS_LANDLOCK_RESTRICT_SELF},
		{-atFDCWD, -unix.AT_FDCWD}, {atRecursive, unix.AT_RECURSIVE}, {capabilityVersion3, unix.LINUX_CAPABILITY_VERSION_3}, {closeRangeCloexec, unix.CLOSE_RANGE_CLOEXEC},
		{mountReadOnly, unix.MOUNT_ATTR_RDONLY}, {mountNoSUID, unix.MOUNT_ATTR_NOSUID}, {openPath, unix.O_PATH}, {pollError, unix.POLLERR},
		{prSetNoNewPrivs, unix.PR_SET_NO_NEW_PRIVS}, {rlimitNproc, unix.RLIMIT_NPROC}, {seccompSetFilter, unix.SECCOMP_SET_MODE_FILTER},
		{landlockAskVersion, unix.LANDLOCK_CREATE_RULESET_VERSION}, {landlockPathBeneath, unix.LANDLOCK_RULE_PATH_BENEATH},
		{mayExecute, unix.LANDLOCK_ACCESS_FS_EXECUTE}, {mayWriteFile, unix.LANDLOCK_ACCESS_FS_WRITE_FILE}, {mayReadFile, unix.LANDLOCK_ACCESS_FS_READ_FILE},
		{mayReadDir, unix.LANDLOCK_ACCESS_FS_READ_DIR}, {mayRemoveDir, unix.LANDLOCK_ACCESS_FS_REMOVE_DIR}, {mayRemoveFile, unix.LANDLOCK_ACCESS_FS_REMOVE_FILE},
		{mayMakeDir, unix.LANDLOCK_ACCESS_FS_MAKE_DIR}, {mayMakeFile, unix.LANDLOCK_ACCESS_FS_MAKE_REG}, {mayMakeSocket, unix.LANDLOCK_ACCESS_FS_MAKE_SOCK},
		{mayMakeFIFO, unix.LANDLOCK_ACCESS_FS_MAKE_FIFO}, {mayMakeSymlink, unix.LANDLOCK_ACCESS_FS_MAKE_SYM}, {mayRefer, unix.LANDLOCK_ACCESS_FS_REFER},
		{mayTruncate, unix.LANDLOCK_ACCESS_FS_TRUNCATE}, {mayIoctlDevice, unix.LANDLOCK_ACCESS_FS_IOCTL_DEV}, {mayReachSocket, 1 << 16},
		{mayBindTCP, unix.LANDLOCK_ACCESS_NET_BIND_TCP}, {mayConnectTCP, unix.LANDLOCK_ACCESS_NET_CONNECT_TCP},
		{scopeAbstractSocket, unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}, {scopeSignal, unix.LANDLOCK_SCOPE_SIGNAL},
		{unsafe.Sizeof(capHeader{}), unsafe.Sizeof(unix.CapUserHeader{})}, {unsafe.Sizeof(capData{}), unsafe.Sizeof(unix.CapUserData{})},
		{unsafe.Sizeof(mountAttr{}), unsafe.Sizeof(mount)}, {unsafe.Offsetof(mountAttr{}.clear), unsafe.Offsetof(mount.Attr_clr)},
		{unsafe.Offsetof(rulesetAttr{}.network), unsafe.Offsetof(ruleset.Handled_access_net)}, {unsafe.Offsetof(rulesetAttr{}.scoped), unsafe.Offsetof(ruleset.Scoped)},
		{unsafe.Offsetof(pathBeneath{}.fd), unsafe.Offsetof(unix.LandlockPathBeneathAttr{}.Parent_fd)},
		{unsafe.Offsetof(pollFD{}.found), unsafe.Offsetof(unix.PollFd{}.Revents)}, {unsafe.Sizeof(interfaceFlags{}), unsafe.Sizeof(unix.Ifreq{})},
	} {
		if pair[0] != pair[1] {
			t.Errorf("pair %d: got %#x, want %#x", i, pair[0], pair[1])
		}
	}
}

// A field that did not travel would be a limit or a hidden path that is silently not applied.
func TestEveryFieldOfAPlanTravels(t *testing.T) {
	var sent, got Plan
	count := int64(0)
	var fill func(reflect.Value)
	fill = func(v reflect.Value) {
		count++
		switch text := strings.Repeat("=\xff", int(count)); {
		case !v.CanSet():
		case v.Kind() == reflect.Struct:
			for i := range v.NumField() { //nolint:modernize // it needs no names
				fill(v.Field(i))
			}
		default:
			v.Set(reflect.ValueOf(map[reflect.Kind]any{reflect.Int64: count, reflect.Bool: true, reflect.String: text, reflect.Slice: []string{text, ""}}[v.Kind()]))
		}
	}
	fill(reflect.ValueOf(&sent).Elem())
	if err := got.decode(sent.Encode()[1:]); err != nil || !reflect.DeepEqual(sent, got) {
		t.Errorf("sent %+v, got %+v and %v", sent, got, err)
	}
}

func TestFilterTravelsAndItsPlaceholdersAreFilled(t *testing.T) {
	var text []byte
	var want []syscall.SockFilter
	for _, k := range [][2]uint32{
		{0, 0}, {math.MaxUint32, math.MaxUint32}, {PlaceholderPID, 7},
		{PlaceholderKeyFirst >> 32, 1}, {PlaceholderKeyFirst & math.MaxUint32, 2}, {PlaceholderKeySecond >> 32, 3}, {PlaceholderKeySecond & math.MaxUint32, 4},
	} {
		text = EncodeInstruction(text, syscall.SockFilter{Code: 0x15, Jt: 0xfe, Jf: 1, K: k[0]})
		want = append(want, syscall.SockFilter{Code: 0x15, Jt: 0xfe, Jf: 1, K: k[1]})
	}
	if got, err := decodeFilter(string(text), 7, ExecKey{1<<32 | 2, 3<<32 | 4}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %x and %v, want %x", got, err, want)
	}
	for _, bad := range []string{"", string(text[1:]), strings.Repeat("x", digitsOfAnInstruction)} {
		if _, err := decodeFilter(bad, 7, ExecKey{}); err == nil {
			t.Errorf("%q was taken for a filter", bad)
		}
	}
}

func TestAPipeIsUnreadOnceItsReaderCloses(t *testing.T) {
	var ends [2]int
	if err := syscall.Pipe2(ends[:], syscall.O_CLOEXEC); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Close(ends[1]) }()
	before := isUnread(int32(ends[1]))
	_ = syscall.Close(ends[0])
	if before || !isUnread(int32(ends[1])) {
		t.Errorf("it was unread before its reader closed (%v), or is not after", before)
	}
}
