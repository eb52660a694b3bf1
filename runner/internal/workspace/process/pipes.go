package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

// These pipes are our own, because those of exec would make Wait wait for any child that holds them.

// collect returns a pipe for a command to print to. Call end once its processes are gone.
func collect() (writer *os.File, end func() (printed string), err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	printed := make(chan string, 1)
	go func() {
		var output Output
		_, _ = io.Copy(&output, reader) // ends with the last writer, or at the deadline below
		printed <- output.String()
	}()
	return writer, func() string {
		defer reader.Close()
		writer.Close()
		_ = reader.SetReadDeadline(time.Now().Add(time.Second))
		return <-printed
	}, nil
}

// converse gives shell its input, and keeps its stdout apart. Call end once its processes are gone.
func converse(shell *exec.Cmd, input string) (end func() (reply string), err error) {
	stdin, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	stdout, reply, err := collect()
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
	return func() string {
		stdin.Close()
		return reply()
	}, nil
}
