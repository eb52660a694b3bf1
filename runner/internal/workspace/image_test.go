//go:build containers

package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/container"
)

// checkoutWith commits the files as programs.
func checkoutWith(t *testing.T, files map[string]string) string {
	dir := newCheckout(t)
	for name, content := range files {
		succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755))
	}
	commit := exec.Command("bash", "-ec", "ln -s file link; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm more")
	commit.Dir = dir
	succeed(t, commit.Run())
	return dir
}

// toolchainWith makes an image that has only this program.
func toolchainWith(t *testing.T, name, script string) string {
	recipe := "FROM scratch\nCOPY program /opt/tool/bin/" + name + "\nENV PATH=/opt/tool/bin:/usr/bin TOOL_HOME=/opt/tool KEPT=theirs\n"
	built, err := container.Build(t.Context(), container.Spec{Source: checkoutWith(t, map[string]string{"Dockerfile": recipe, "program": "#!/bin/sh\n" + script})}, "Dockerfile")
	t.Cleanup(built.Remove)
	succeed(t, err)
	return built.Name
}

func hasImage(t *testing.T, name string) bool {
	engine, err := client.New(client.FromEnv)
	succeed(t, err)
	defer engine.Close()
	_, err = engine.ImageInspect(t.Context(), name)
	return err == nil
}

func TestADockerfileWithToolchains(t *testing.T) {
	t.Parallel()
	recipe := "FROM " + os.Getenv("SUREHAND_TEST_IMAGE") + "\nCOPY . /built/\nRUN echo trusted >/built/by\nENV KEPT=own\nUSER 5\n"
	spec := containerSpec(t, config.Config{Image: "ci/Dockerfile", Toolchains: []string{toolchainWith(t, "node", "echo first; test -d \"$TOOL_HOME\""), toolchainWith(t, "node", "echo second")}})
	spec.Trusted = checkoutWith(t, map[string]string{"ci/Dockerfile": recipe})
	spec.Checkout = checkoutWith(t, map[string]string{"ci/Dockerfile": strings.Replace(recipe, "trusted", "agent", 1)})
	var said []string
	spec.Progress = func(line string) { said = append(said, line) }
	w := started(t, spec)
	prints(t, w.Agent(), `echo $(cat /built/by /built/link) $(whoami) $(node) $KEPT; touch $TOOL_HOME/bin/more; [ $HOSTNAME = $(cat /etc/hostname) ] || echo stale`,
		"trusted old surehand first own")
	fresh, err := w.Fresh(t.Context())
	succeed(t, err)
	prints(t, fresh, "node; ls /opt/tool/bin", "first\nnode")
	fresh.Close()
	if all := strings.Join(said, "\n"); strings.Count(all, "Building") != 1 || strings.Count(all, "Toolchain:") != 2 || !strings.Contains(all, "has node already") {
		t.Errorf("the progress was:\n%s", all)
	}
	made := w.(*containers).image
	w.Close()
	if hasImage(t, made.name) || hasImage(t, made.built.Name) || !hasImage(t, os.Getenv("SUREHAND_TEST_IMAGE")) {
		t.Error("Close did not remove just the images that were made")
	}
}

func TestAnImageThatCannotBeMade(t *testing.T) {
	t.Parallel()
	broken := toolchainWith(t, "ruby", "echo GLIBC_9 not found; exit 1")
	failsToStart(t, containerSpec(t, config.Config{Toolchains: []string{broken}}), "the toolchain "+broken+" cannot run", "its ruby fails", "GLIBC_9", "one Debian release")
	spec := containerSpec(t, config.Config{Image: "Dockerfile"})
	failsToStart(t, spec, "the base has no file Dockerfile")
	spec.Checkout = checkoutWith(t, map[string]string{"Dockerfile": "FROM " + os.Getenv("SUREHAND_TEST_IMAGE") + "\nRUN echo no such $((6*7)); false\n"})
	failsToStart(t, spec, "the build of Dockerfile failed", "no such 42")
}
