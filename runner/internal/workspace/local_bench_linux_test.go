package workspace

import (
	"syscall"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/programtest"
)

// BenchmarkLocalReady is the time until the agent's first command could run, in a repository of 1,000 files with 30,000
// ignored ones. The time on processors counts every process, and also closing.
func BenchmarkLocalReady(b *testing.B) {
	programtest.NeedNamespaces(b)
	checkout := b.TempDir()
	shell(b, checkout, `git init -q; echo node_modules/ >.gitignore; mkdir -p src/{1..50} node_modules/{1..1000}
		for file in src/{1..50}/{1..20}.js; do printf "// $file %s\n" {1..100} >$file; done; printf '%s\n' node_modules/{1..1000}/{1..30}.js | xargs touch
		sleep 1; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm base; git gc -q; sync`)
	began := processorTime()
	for b.Loop() {
		spec := localSpec(checkout, b.TempDir())
		w := New(spec)
		err := w.Start(b.Context())
		if err == nil {
			_, err = w.Agent().Begin(b.Context())
		}
		b.StopTimer()
		if err != nil || len(w.Agent().Lent) != 1 {
			b.Fatal("the sandbox is not ready: ", err)
		}
		w.Close()
		spec.Network.Close()
		b.StartTimer()
	}
	b.ReportMetric((processorTime()-began).Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func processorTime() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // both are valid
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
