package inputs

import (
	"encoding/binary"
	"errors"
	"path"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// watchOpens reads inotify's queue all along, since a build opens more files than that holds. The kernel queues an
// event before the call that caused it returns, so an empty queue at the end proves that none is on its way.
func watchOpens(root string, folders []string) (stop func() (opened map[string]bool, whole bool)) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return func() (map[string]bool, bool) { return nil, false }
	}
	watched, opened, whole := map[int32]string{}, map[string]bool{}, true
	for _, folder := range folders {
		id, err := unix.InotifyAddWatch(fd, path.Join(root, folder), unix.IN_OPEN|unix.IN_ONLYDIR)
		watched[int32(id)], whole = folder, whole && err == nil
	}
	var stopping atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		defer unix.Close(fd)
		const pollMilliseconds = 20
		for buffer, last := make([]byte, 256<<10), false; whole; {
			size, err := unix.Read(fd, buffer)
			switch {
			case errors.Is(err, unix.EAGAIN) && last:
				return
			case errors.Is(err, unix.EAGAIN):
				_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, pollMilliseconds) // the next read tells
				last = stopping.Load()
			default:
				whole = err == nil && addEvents(opened, watched, buffer[:size])
			}
		}
	}()
	return func() (map[string]bool, bool) {
		stopping.Store(true)
		<-stopped
		return opened, whole
	}
}

// addEvents returns false if the kernel has dropped some.
func addEvents(opened map[string]bool, watched map[int32]string, events []byte) bool {
	for len(events) >= unix.SizeofInotifyEvent {
		id, mask, length := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:]), binary.NativeEndian.Uint32(events[12:])
		if mask&unix.IN_Q_OVERFLOW != 0 || len(opened) > maxPaths {
			return false
		}
		name := events[unix.SizeofInotifyEvent:][:length]
		opened[path.Join(watched[int32(id)], unix.ByteSliceToString(name))] = true
		events = events[unix.SizeofInotifyEvent+length:]
	}
	return true
}
