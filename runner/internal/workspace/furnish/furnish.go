// Package furnish makes a container, from the inside, what tests expect of a CI runner. It starts as root, and ends
// by becoming an ordinary user.
package furnish

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	// ownDir holds the worker, and what it keeps.
	ownDir   = "/.surehand"
	rootHome = "/root"
	// Resolver is where the container sends its DNS queries.
	Resolver = "127.0.0.53"
)

// gitConfig is the lowest layer of git's settings, so whatever a test sets wins.
const gitConfig = "[user]\n\tname = Surehand\n\temail = surehand@example.com\n[safe]\n\tdirectory = *\n"

// aptConfig keeps apt's downloads from changing their user, which would hide them: the worker could not tell them from a service.
const aptConfig = "APT::Sandbox::User \"root\";\n"

// Enter sets this process's own variables and umask, which commands inherit.
func Enter(workspace string) error {
	syscall.Umask(0o022)
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		// These come from the engine, or were blanked to keep the engine's out.
		if name == "TERM" || name == "container" || value == "" && strings.HasSuffix(strings.ToLower(name), "_proxy") {
			_ = os.Unsetenv(name) // it cannot fail on Linux
		}
	}
	home := os.Getenv("HOME")
	// For an image with no accounts, engines choose one of these.
	if !filepath.IsAbs(home) || home == "/" || home == workspace {
		home = rootHome
	}
	if os.Getenv("LANG") == "" {
		_ = os.Setenv("LANG", "C.UTF-8") // only a malformed name fails
	}
	return errors.Join(os.Setenv("HOME", home), os.Setenv("USER", "root"), os.Setenv("LOGNAME", "root"),
		os.Setenv("PATH", home+"/.local/bin:"+os.Getenv("PATH")))
}

// Prepare follows Enter in a container's first worker. It comes before setup.
func Prepare() error {
	hostname, err := os.Hostname()
	if err != nil {
		return err
	}
	home := os.Getenv("HOME")
	err = errors.Join(os.MkdirAll(home, 0o755), os.MkdirAll("/etc", 0o755), shareFolder("/tmp"), shareFolder("/var/tmp"),
		edit("/etc/passwd", func(old string) string { return withRootAt(old, home) }),
		edit("/etc/gitconfig", func(old string) string { return gitConfig + old }),
		edit("/etc/hosts", func(old string) string { return withLine(old, "127.0.0.1\tlocalhost "+hostname) }),
		edit("/etc/resolv.conf", func(string) string { return "nameserver " + Resolver + "\n" }),
		os.WriteFile(setupMark, nil, 0o644))
	if err != nil {
		return fmt.Errorf("cannot prepare the container: %w", err)
	}
	_ = os.WriteFile("/etc/apt/apt.conf.d/00surehand", []byte(aptConfig), 0o644) // there may be no apt
	return nil
}

// NameLoopback makes name lead to this container's loopback.
func NameLoopback(name string) error {
	return edit("/etc/hosts", func(old string) string { return withLine(old, "127.0.0.1\t"+name) })
}

func shareFolder(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o777|os.ModeSticky))
}

// edit writes in place, since the engine mounts some of these files. A link that leads nowhere is replaced.
func edit(path string, change func(old string) string) error {
	old, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		os.Remove(path)
	} else if err != nil {
		return err
	}
	if changed := change(string(old)); changed != string(old) {
		return os.WriteFile(path, []byte(changed), 0o644)
	}
	return nil
}

func withLine(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line + "\n"
}
