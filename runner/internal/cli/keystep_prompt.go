package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/term"

	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

// ask reads a line from the terminal. Echo is off before the question shows, and Ctrl-C gives io.EOF with echo back on.
func ask(question string, hidden bool) (string, error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }() // fails only if the terminal has gone
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, question)
	var line string
	if hidden {
		line, err = terminal.ReadPassword(question)
	} else {
		line, err = terminal.ReadLine()
	}
	return strings.TrimSpace(line), err
}

func providerNames() string {
	var names []string
	for _, source := range model.KeySources() {
		names = append(names, source.Provider)
	}
	return strings.Join(names, ", ")
}

// askProvider returns "" if the person wants to store no key.
func askProvider() (string, error) {
	fmt.Fprintf(os.Stderr, "\n`surehand run` needs a model key on this machine, from one of:\n  %s\n", providerNames())
	answer, err := ask("Which provider? (Enter to skip) ", false)
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return answer, err
}

// readKey takes the key from the terminal, or else from all of standard input.
func readKey(source model.KeySource) (key string, err error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		if source.Page != "" {
			fmt.Fprintln(os.Stderr, "Get a key at", source.Page)
		}
		key, err = ask("Paste "+source.Variable+" (it is not shown): ", true)
	} else {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, 4*keys.MaxKeyBytes))
		key = files.Text(piped)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", err
	case key == "" || err != nil:
		return "", errors.New("no key was given, so none was stored: paste it at a terminal, or pipe it to `surehand init --key PROVIDER`")
	case len(key) > keys.MaxKeyBytes || !regexp.MustCompile(`^[!#-&(-\[\]-~]+$`).MatchString(key) || strings.Contains(key, "_API_KEY="):
		return "", fmt.Errorf("that is not a key, so it was not stored: give the key alone, with no name, quotes or spaces, in at most %d bytes", keys.MaxKeyBytes)
	}
	return key, nil
}
