//go:build ci && containers

package runner_test

import (
	"os"
	"strings"
	"testing"
)

// Each project has a trap for a plain guess. Go's go.mod names an older version than its CI. Node's `npm test` needs
// a browser. Python's is in a sub-folder, and must be installed. Rust's only test is in a member of the workspace.
func TestProjectsGoFromInitToPass(t *testing.T) {
	for _, project := range []struct{ name, image, code, passed string }{
		{"java", "maven:3-eclipse-temurin-21", "src/main/java/Sum.java", "Tests run: 1, Failures: 0"},
		{"go", "golang:1.26", "internal/sum/sum.go", "example.com/sum/internal/sum"},
		{"node", "node:22", "packages/sum/index.js", "pass 1"},
		{"python", "python:3.13", "backend/src/example/__init__.py", "1 passed"},
		{"rust", "rust:1", "sum/src/lib.rs", "test adds ... ok"},
	} {
		t.Run(project.name, func(t *testing.T) {
			if os.Getenv("SUREHAND_TEST_IMAGE") == "" {
				t.Fatal("this test needs an engine and images of its own: run it under .ci/with-engine")
			}
			w := newWorld(t, contents(t, "testdata/projects/"+project.name))
			w.setenv("DOCKER_HOST=" + os.Getenv("DOCKER_HOST"))
			t.Log(w.command(0, "init", "--no-key", "--action", "example/surehand@v1"))
			contains(t, w.read(".github/surehand.yml"), project.image)

			contains(t, w.command(0, "verify"), "PASS", project.passed)

			w.write(tree{project.code: strings.Replace(w.read(project.code), "a + b", "a - b", 1)})
			contains(t, w.command(1, "verify"), "FAIL", "wrong sum")
		})
	}
}
