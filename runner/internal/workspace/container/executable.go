package container

import (
	"context"
	"debug/buildinfo"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/text"
)

const linkAdvice = "this surehand binary is dynamically linked and cannot start there: build it with CGO_ENABLED=0"

// An executable is the Linux program that becomes the worker.
type executable struct {
	path, arch string
	loader     string // the dynamic linker that it needs, if any
}

func ownExecutable() (executable, error) {
	self, err := os.Executable()
	if err != nil {
		return executable{}, fmt.Errorf("cannot find surehand's own binary: %w", err)
	}
	return workerFor(self, runtime.GOOS, runtime.GOARCH)
}

// workerFor is self on Linux. Elsewhere it is a build of the same version in a folder beside self, where both a
// release's archive and `GOOS=linux go install` put it.
func workerFor(self, system, arch string) (_ executable, err error) {
	e := executable{path: self, arch: arch}
	if system != "linux" {
		e.path = filepath.Join(filepath.Dir(files.Resolve(self)), "linux_"+arch, "surehand")
		if err := checkWorker(e.path, self, arch); err != nil {
			return executable{}, Unusable{fault.WithFix(fmt.Errorf("a container needs the Linux build of surehand at %s, and %w", e.path, err),
				fmt.Sprintf("copy the folder linux_%s there from this release's archive, or build both from one commit, "+
					"the second with `CGO_ENABLED=0 GOOS=linux GOARCH=%[1]s go build -o %s`", arch, text.ShellWord(e.path)))}
		}
	}
	e.loader, err = loaderOf(e.path)
	if err != nil {
		return executable{}, fmt.Errorf("cannot read surehand's own binary: %w", err)
	}
	return e, nil
}

// checkWorker insists on the same version, since the two speak a protocol that any commit may change.
func checkWorker(path, self, arch string) error {
	worker, err := buildinfo.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("there is none")
	} else if err != nil {
		return fmt.Errorf("that cannot be read (%w)", err)
	}
	own, err := buildinfo.ReadFile(self)
	if err != nil {
		return fmt.Errorf("this program's own version cannot be read (%w)", err)
	}
	return checkBuild(worker, own, arch)
}

func checkBuild(worker, own *debug.BuildInfo, arch string) error {
	has := func(key, value string) bool {
		return slices.Contains(worker.Settings, debug.BuildSetting{Key: key, Value: value})
	}
	switch {
	case worker.Path != own.Path:
		return errors.New("that is another program")
	case !has("GOOS", "linux") || !has("GOARCH", arch):
		return fmt.Errorf("that one is not for linux/%s", arch)
	case worker.Main.Version != own.Main.Version:
		return fmt.Errorf("that one is version %s, not %s", worker.Main.Version, own.Main.Version)
	}
	return nil
}

func loaderOf(path string) (string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(name), "\x00"), err
		}
	}
	return "", nil
}

func (e executable) checkPlatform(image, os, arch string) error {
	if os == "linux" && e.arch == arch {
		return nil
	}
	return Unusable{fmt.Errorf("surehand's worker is for linux/%s, so it cannot run inside %q, which is for %s/%s; "+
		"use a build of surehand and a Linux image of the same architecture", e.arch, image, os, arch)}
}

// Ready says why a sandbox could not start on this machine, short of pulling an image. It creates nothing.
func Ready(ctx context.Context) error {
	engine, err := connect(ctx)
	if err != nil {
		return err
	}
	defer engine.Close()
	own, err := ownExecutable()
	switch {
	case err != nil:
		return err
	case own.loader != "":
		return fault.WithFix(errors.New("the engine answers, but this surehand binary is dynamically linked"), "build it with CGO_ENABLED=0")
	}
	return nil
}
