package container

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/surehand-dev/surehand/runner/fault"
)

const linkAdvice = "this surehand binary is dynamically linked and cannot start there: build it with CGO_ENABLED=0"

// An executable is the file that becomes the worker.
type executable struct {
	path     string
	os, arch string
	loader   string // the dynamic linker that it needs, if any
}

func ownExecutable() (executable, error) {
	path, err := os.Executable()
	if err != nil {
		return executable{}, fmt.Errorf("cannot find surehand's own binary: %w", err)
	}
	e := executable{path: path, os: runtime.GOOS, arch: runtime.GOARCH}
	if e.os == "linux" {
		e.loader, err = loaderOf(path)
		if err != nil {
			return executable{}, fmt.Errorf("cannot read surehand's own binary: %w", err)
		}
	}
	return e, nil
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
	if e.os == "linux" && os == "linux" && e.arch == arch {
		return nil
	}
	return Unusable{fmt.Errorf("this surehand binary is for %s/%s, so it cannot run inside %q, which is for %s/%s; use a Linux "+
		"build (CGO_ENABLED=0) and an image of the same architecture",
		e.os, e.arch, image, os, arch)}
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
	case own.os != "linux":
		return fault.WithFix(errors.New("the engine answers, but only a Linux build of surehand can start in a container"), "use --image host")
	case own.loader != "":
		return fault.WithFix(errors.New("the engine answers, but this surehand binary is dynamically linked"), "build it with CGO_ENABLED=0")
	}
	return nil
}
