package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// repositoryOf makes a base of that many files, in folders of the given size.
func repositoryOf(files, perFolder int) string {
	return fmt.Sprintf(`awk 'BEGIN { print "commit refs/heads/main\ncommitter Test <test@example.com> 1 +0000\ndata 0"
		for (i = 0; i < %d; i++) printf "M 644 inline d%%d/f%%d\ndata <<E\n%%d\nE\n", i / %d, i, i }' | git fast-import --quiet`, files, perFolder)
}

var benchRepositories = []struct{ name, base string }{
	{"100 files", repositoryOf(100, 10)}, {"50000 files", repositoryOf(50_000, 100)}, {"50000 files in one folder", repositoryOf(50_000, 50_000)},
}

func BenchmarkSave(b *testing.B) {
	for _, repository := range benchRepositories {
		b.Run(repository.name, func(b *testing.B) {
			k, n := newTask(b, repository.base, ""), 0
			for _, c := range []struct{ name, then string }{{"edit", ""}, {"add", "git add d0/f0"}, {"commit", "git commit -qam step"}} {
				b.Run(c.name, func(b *testing.B) {
					largest := 0
					for b.Loop() {
						b.StopTimer()
						n++
						shell(b, k.repo.Dir, fmt.Sprintf("echo step %d > d0/f0; %s", n, c.then))
						b.StartTimer()
						largest = max(largest, k.save())
					}
					b.ReportMetric(float64(largest), "max-bytes/save")
				})
			}
		})
	}
}

// BenchmarkRestore restores 1,000 saves that go round 100 files, with a commit at every few.
func BenchmarkRestore(b *testing.B) {
	for _, c := range []struct{ repository, commitEvery int }{{0, 10}, {0, 1}, {1, 10}} {
		repository := benchRepositories[c.repository]
		b.Run(fmt.Sprint(repository.name, ", commit every ", c.commitEvery), func(b *testing.B) {
			k := newTask(b, repository.base, "")
			for n := range 1000 {
				if err := os.WriteFile(filepath.Join(k.repo.Dir, fmt.Sprint("d0/f", n%100)), fmt.Appendln(nil, "step", n), 0o644); err != nil {
					b.Fatal(err)
				}
				if (n+1)%c.commitEvery == 0 {
					shell(b, k.repo.Dir, "git add d0; git commit -qm step")
				}
				k.save()
			}
			for b.Loop() {
				b.StopTimer()
				k.freshCopy()
				b.StartTimer()
				if restored, err := k.restore(k.saves...); err != nil || len(k.saves) != 1000 || restored.Lost != nil {
					b.Fatal(len(k.saves), restored, err)
				}
			}
		})
	}
}
