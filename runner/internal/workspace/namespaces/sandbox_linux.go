package namespaces

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// endTime is how long the keeper gets to end the sandbox, before the kernel does.
const endTime = 8 * time.Second

// Sandbox is a running keeper. It ends with its first worker, with Close, and with this process.
type Sandbox struct {
	keeper  *exec.Cmd
	control *net.UnixConn
	built   bool
	close   func() error
}

// Start starts a keeper, which waits for Build. stderr gets the workers' too.
func Start(stderr io.Writer) (*Sandbox, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	s := &Sandbox{control: control, keeper: &exec.Cmd{Path: program, Args: append([]string{"surehand"}, keeperArgs...), Env: []string{}, Dir: "/",
		Stdin: theirs, Stderr: stderr, SysProcAttr: isolation(), WaitDelay: time.Second}}
	if err := s.keeper.Start(); err != nil {
		control.Close()
		return nil, cmp.Or(Available(), err)
	}
	s.close = sync.OnceValue(s.end)
	return s, nil
}

// report is the keeper's answer to the plan.
type report struct{ Failure string }

// Build returns once the walls stand and are proven. The caller may then fill the layers that are no overlays.
func (s *Sandbox) Build(view View, layers Layers) error {
	if err := layers.make(view); err != nil {
		return fmt.Errorf("cannot make its layers: %w", err)
	}
	p := plan{View: view, Layers: layers, Program: s.keeper.Path, UID: os.Geteuid(), GID: os.Getegid(), Outside: ownNamespaces()}
	var answer report
	_ = s.control.SetDeadline(time.Now().Add(time.Minute)) // only a closed socket refuses, and then so does the rest
	if err := cmp.Or(gob.NewEncoder(s.control).Encode(p), gob.NewDecoder(s.control).Decode(&answer)); err != nil {
		return fmt.Errorf("its first process did not answer: %w", err)
	}
	if answer.Failure != "" {
		return cmp.Or(Available(), errors.New(answer.Failure))
	}
	s.built = true
	return s.control.SetDeadline(time.Time{})
}

// Worker starts one, and returns its standard input and output. It is no child of another.
func (s *Sandbox) Worker() (net.Conn, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	if _, _, err := s.control.WriteMsgUnix([]byte{startWorker}, unix.UnixRights(int(theirs.Fd())), nil); err != nil {
		ours.Close()
		return nil, fmt.Errorf("the sandbox has ended: %w", err)
	}
	return ours, nil
}

// Close returns once every process of the sandbox is gone, and with them its mounts. The layers stay.
func (s *Sandbox) Close() error { return s.close() }

func (s *Sandbox) end() error {
	stuck := time.AfterFunc(endTime, func() { _ = s.keeper.Process.Kill() })
	defer stuck.Stop()
	if s.built {
		_, _ = s.control.Write([]byte{farewell}) // it may have been killed
	}
	s.control.Close()
	return s.keeper.Wait()
}

func socketPair() (ours *net.UnixConn, theirs *os.File, _ error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	near, far := os.NewFile(uintptr(ends[0]), "sandbox"), os.NewFile(uintptr(ends[1]), "supervisor")
	defer near.Close()
	conn, err := net.FileConn(near)
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), far, nil
}
