// Package setup creates the GitHub App by GitHub's manifest flow: a page on loopback posts the manifest to GitHub,
// which sends the browser back with a code that is worth the App's key.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/surehand-dev/surehand/bot/internal/settings"
)

// Run has a person create the App, stores its credentials in dir, and prints the next steps. The options must be Checked.
func Run(ctx context.Context, options Options, dir string, out io.Writer) error {
	lock, err := reserve(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	file := filepath.Join(dir, settings.CredentialsFile)
	if err := demandAbsent(file); err != nil {
		return err
	}
	created, err := create(ctx, options, func(created app) error {
		if err := demandAbsent(file); err != nil {
			return err
		}
		return settings.Save(dir, created.Credentials)
	}, out)
	if err != nil {
		return err
	}
	environment := ""
	if options.APIURL != publicAPI {
		environment = "GITHUB_API_URL=" + options.APIURL + " "
	}
	fmt.Fprintf(out, `Created App %d. Its key and webhook secret are in %s, which only you can read.

Three steps are left:
  1. Start the bot, where GitHub reaches it as %s:
       %ssurehand bot
  2. Install the App on your repositories:
       %s
  3. Run "surehand init" in each of them that has no workflow yet.
`, created.AppID, file, options.URL, environment, created.InstallURL)
	return nil
}

// reserve shows that dir takes a file, before there is a key to lose, and keeps a second setup out until it is closed.
func reserve(dir string) (io.Closer, error) {
	var folder *os.File
	err := tryWriting(dir)
	if err == nil {
		folder, err = os.Open(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the App's key could not be stored: %w; set SUREHAND_HOME to a folder that you can write to", err)
	}
	// Where the file system has no such locks, the second demandAbsent has to do.
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		folder.Close()
		return nil, fmt.Errorf("another setup is running for %s; finish or stop that one", dir)
	}
	return folder, nil
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "trial")
	if err != nil {
		return err
	}
	// An empty file would fit on a full disk.
	_, err = file.Write(make([]byte, 4096))
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

func demandAbsent(file string) error {
	switch _, err := os.Lstat(file); {
	case err == nil:
		return fmt.Errorf("%s already holds an App's credentials, and setup never overwrites them; move that file away to create another App", file)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return err
	}
}
