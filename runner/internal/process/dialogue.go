package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

// converse gives shell its input, and keeps its stdout apart. Call end once its processes are gone. The pipes are
// our own, because those of exec would make Wait wait for any child that holds them.
func converse(shell *exec.Cmd, input string) (end func() (reply string), err error) {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	drain, stdout, err := os.Pipe()
	if err != nil {
		stdin.Close()
		feed.Close()
		return nil, err
	}
	shell.Stdin, shell.Stdout = stdin, stdout
	go func() {
		_, _ = io.WriteString(feed, input) // a command need not read it
		feed.Close()
	}()
	replied := make(chan string, 1)
	go func() {
		var reply Output
		_, _ = io.Copy(&reply, drain) // ends with the last writer, or at the deadline below
		replied <- reply.String()
	}()
	return func() string {
		defer drain.Close()
		stdin.Close()
		stdout.Close()
		_ = drain.SetReadDeadline(time.Now().Add(time.Second))
		return <-replied
	}, nil
}
