//go:build ci && containers

package runner_test

import "testing"

func TestSandboxIsAContainerWhereNamespacesAreRefused(t *testing.T) {
	w, _ := newSandboxWorld(t, tree{"answer.txt": "41\n", "go.mod": "module example.com/answer\n\ngo 1.26\n"})
	w.byDefault().play(bash("pwd; echo 42 > answer.txt"))
	output := w.withoutNamespaces(`"$0" run Answer --accept "` + accept + `"`)
	contains(t, output, "PASS", "A container of golang:1.26 was chosen from the repository, because user namespaces are turned off")
	contains(t, w.heard("tool")[0], "/workspace")
	equal(t, "the answer", w.read("answer.txt"), "42\n")
}
