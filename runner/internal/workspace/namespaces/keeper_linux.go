package namespaces

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Keep is the life of a sandbox's first process. When that ends, the kernel ends all the others.
func Keep() error {
	if os.Getpid() != 1 {
		return errors.New("only Surehand itself starts a sandbox")
	}
	// Commands can signal this process. Ignoring would be inherited; catching is not.
	signal.Notify(make(chan os.Signal, 1), unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT, unix.SIGPIPE)
	var p plan
	if err := gob.NewDecoder(os.Stdin).Decode(&p); errors.Is(err, io.EOF) {
		return nil // it was not needed
	} else if err != nil {
		return err
	}
	layers, err := os.OpenRoot(string(p.Layers))
	if err != nil {
		return err
	}
	orphaned := make(chan bool)
	go func() {
		// Privileges belong to a thread. This one gives them up, and every worker descends from it.
		runtime.LockOSThread()
		orphaned <- p.serve()
	}()
	if <-orphaned {
		endAll()
		makeDeletable(layers)
	}
	return nil
}

// serve reports whether the supervisor went without a farewell.
func (p plan) serve() (orphaned bool) {
	var answer report
	if err := p.raise(); err != nil {
		answer.Failure = err.Error()
	}
	if gob.NewEncoder(os.Stdin).Encode(answer) != nil || answer.Failure != "" {
		return true
	}
	for first := true; ; first = false {
		word, stream := nextWord()
		if word != startWorker {
			return word != farewell
		}
		pid, err := syscall.ForkExec(Self, []string{Self, "worker"}, &syscall.ProcAttr{Dir: "/", Env: p.Env,
			Files: []uintptr{uintptr(stream), uintptr(stream), os.Stderr.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true}})
		if err != nil {
			fmt.Fprintln(os.Stderr, "cannot start the worker:", err)
		} else if first {
			go reapUntil(pid)
		}
		unix.Close(stream)
	}
}

func (p plan) raise() error {
	syscall.Umask(0o022)
	if err := p.mapIDs(); err != nil {
		return fmt.Errorf("cannot map its user: %w", err)
	}
	// Whatever the supervisor's own parent left open would lead out of the sandbox.
	if err := errors.Join(unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC), unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)); err != nil {
		return err
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("cannot set up its network: %w", err)
	}
	checkout, _ := os.Stat(p.Workspace) // the proof then has nothing to tell the copy from
	if err := p.build(); err != nil {
		return err
	}
	if err := confine(); err != nil {
		return fmt.Errorf("cannot give up its privileges: %w", err)
	}
	return p.prove(checkout)
}

// mapIDs is the keeper's own job. A supervisor that has closed its memory to others cannot do it for a child.
func (p plan) mapIDs() error {
	if p.UID == 0 {
		return nil
	}
	set := func(name, value string) error { return os.WriteFile("/proc/self/"+name, []byte(value), 0) }
	return errors.Join(set("setgroups", "deny"), set("gid_map", fmt.Sprintln(p.GID, p.GID, 1)), set("uid_map", fmt.Sprintln(p.UID, p.UID, 1)))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	// The worker answers on ports 53 and 443.
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request), os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0))
}

// nextWord gives 0 once the supervisor is gone. stream comes with startWorker.
func nextWord() (word byte, stream int) {
	content, extra := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	size, extraSize, _, _, err := unix.Recvmsg(0, content, extra, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return nextWord()
	} else if err != nil || size == 0 {
		return 0, -1
	}
	if messages, _ := unix.ParseSocketControlMessage(extra[:extraSize]); len(messages) == 1 {
		if streams, _ := unix.ParseUnixRights(&messages[0]); len(streams) == 1 {
			return content[0], streams[0]
		}
	}
	return content[0], -1
}

// reapUntil ends every command once the first worker is gone.
func reapUntil(worker int) {
	for {
		if pid, err := unix.Wait4(-1, nil, 0, nil); pid == worker || errors.Is(err, unix.ECHILD) {
			endAll()
			return
		}
	}
}

// endAll reaches only this process namespace.
func endAll() {
	for unix.Kill(-1, unix.SIGKILL) == nil {
		_, _ = unix.Wait4(-1, nil, 0, nil) // the next round shows who is left
	}
}

// makeDeletable opens read-only folders, such as Go's modules, so that `rm -r` can remove what a killed leg has left.
func makeDeletable(layers *os.Root) {
	_ = fs.WalkDir(layers.FS(), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = layers.Chmod(path, 0o700) // if this fails, the next leg or `prune` still removes it
		}
		return nil
	})
}
