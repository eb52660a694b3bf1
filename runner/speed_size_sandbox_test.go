//go:build ci && containers

package runner_test

import "testing"

func BenchmarkRepositorySizeInSandbox(b *testing.B) {
	compareSizes(b, func(files tree) (*world, string) { return newSandboxWorld(b, files) })
}
