package namespaces

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// actAsUser makes the files that this thread creates the sandbox user's.
func actAsUser() error {
	uid, gid := User()
	return cmp.Or(unix.Setfsgid(gid), unix.Setfsuid(uid))
}

// confine takes every privilege from this thread and all that it starts, for good.
func confine() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break
		} else if err != nil {
			return err
		}
	}
	if os.Geteuid() == 0 {
		// Go's own calls would change every thread.
		if err := cmp.Or(call(unix.SYS_SETGROUPS, 0, 0, 0), call(unix.SYS_SETRESGID, standIn, standIn, standIn), call(unix.SYS_SETRESUID, standIn, standIn, standIn)); err != nil {
			return err
		}
	}
	// If this fails, the filter still keeps commands from the person's keys.
	_ = call(unix.SYS_KEYCTL, unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0)
	var none [2]unix.CapUserData
	return cmp.Or(unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), filterCalls())
}

func call(number, a, b, c uintptr) error {
	if _, _, errno := unix.RawSyscall(number, a, b, c); errno != 0 {
		return errno
	}
	return nil
}

// auditArch is 0 for a processor whose calls the filter does not know.
var auditArch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

// absentCalls reach what no namespace divides: the person's keyrings and the kernel's log. io_uring would get round the filter.
var absentCalls = []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG, unix.SYS_IO_URING_SETUP, unix.SYS_BPF, unix.SYS_USERFAULTFD}

// filterCalls also refuses sockets to a virtual machine's host, and the calls of other instruction sets, which have other numbers.
func filterCalls() error {
	const (
		number, arch, firstArgument = 0, 4, 16
		x32                         = 0x40000000
	)
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skip := func(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
	}
	answer := func(verdict uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
	}
	absent := answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))
	filter := []unix.SockFilter{load(arch), skip(unix.BPF_JEQ, auditArch, 1, 0), answer(unix.SECCOMP_RET_KILL_PROCESS), load(number), skip(unix.BPF_JGE, x32, 0, 1), absent}
	for _, call := range absentCalls {
		filter = append(filter, skip(unix.BPF_JEQ, call, 0, 1), absent)
	}
	filter = append(filter, skip(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 3), load(firstArgument), skip(unix.BPF_JEQ, unix.AF_VSOCK, 0, 1),
		answer(unix.SECCOMP_RET_ERRNO|uint32(unix.EAFNOSUPPORT)), answer(unix.SECCOMP_RET_ALLOW))
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
