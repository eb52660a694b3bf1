//go:build containers

package container

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
)

func TestOnMacOSTheWorkerIsTheLinuxBuildBesideTheProgram(t *testing.T) {
	built, err := os.Executable()
	must(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	self, onPath, worker := filepath.Join(dir, "surehand"), filepath.Join(t.TempDir(), "surehand"), filepath.Join(dir, "linux_"+runtime.GOARCH, "surehand")
	content, err := os.ReadFile(built)
	must(t, err)
	must(t, os.WriteFile(self, content, 0o755))
	must(t, os.Symlink(self, onPath))

	_, err = workerFor(onPath, "darwin", runtime.GOARCH)
	wantError(t, err, worker, "there is none", "release's archive", "GOOS=linux GOARCH="+runtime.GOARCH)
	must(t, os.Mkdir(filepath.Dir(worker), 0o755))
	must(t, os.WriteFile(worker, []byte("#!/bin/sh\n"), 0o755))
	_, err = workerFor(onPath, "darwin", runtime.GOARCH)
	wantError(t, err, "cannot be read")

	must(t, os.Remove(worker))
	must(t, os.Link(self, worker))
	for system, want := range map[string]string{"darwin": worker, "linux": onPath} {
		if got, err := workerFor(onPath, system, runtime.GOARCH); err != nil || got.path != want {
			t.Errorf("on %s: got %+v and %v, want %s", system, got, err, want)
		}
	}
}

func TestAWorkerOfAnotherBuildIsRefused(t *testing.T) {
	build := func(path, version, system, arch string) *debug.BuildInfo {
		return &debug.BuildInfo{Path: path, Main: debug.Module{Version: version}, Settings: []debug.BuildSetting{{Key: "GOOS", Value: system}, {Key: "GOARCH", Value: arch}}}
	}
	own := build("surehand", "v1.2.3", "darwin", "arm64")
	must(t, checkBuild(build("surehand", "v1.2.3", "linux", "arm64"), own, "arm64"))
	wantError(t, checkBuild(own, own, "arm64"), "not for linux/arm64")
	wantError(t, checkBuild(build("surehand", "v1.2.3", "linux", "amd64"), own, "arm64"), "not for linux/arm64")
	wantError(t, checkBuild(build("surehand", "v1.2.2", "linux", "arm64"), own, "arm64"), "v1.2.2, not v1.2.3")
	wantError(t, checkBuild(build("other", "v1.2.3", "linux", "arm64"), own, "arm64"), "another program")
}
