package changeset

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/surehand-dev/surehand/runner/internal/secrets"
	"github.com/surehand-dev/surehand/runner/result"
)

const maxSecretsPerFile = 5

// checkSecrets refuses secrets on added lines. A line is not added if the file had it before, or if a deleted file
// had it: moving a test key publishes nothing new.
func checkSecrets(entries []Entry, base tree) (refused []result.Refusal) {
	moved := sync.OnceValue(func() lineSet {
		lines := lineSet{}
		for _, e := range entries {
			if e.Mode == Deleted {
				lines.add(base[e.Path].Data)
			}
		}
		return lines
	})
	for _, e := range entries {
		findings := secrets.Find(e.Data)
		if len(findings) == 0 {
			continue
		}
		old := lineSet{}
		old.add(base[e.Path].Data)
		number, reported := 0, 0
		for line := range bytes.Lines(e.Data) {
			for number++; len(findings) > 0 && findings[0].Line == number; findings = findings[1:] {
				if reported < maxSecretsPerFile && !old.has(line) && !moved().has(line) {
					reported++
					refused = append(refused, refusal(e.Path, fmt.Sprintf("line %d adds what looks like a secret (%s)", number, findings[0].Check),
						"read it from the environment, or use a placeholder that says EXAMPLE; revoke it if it is real"))
				}
			}
		}
	}
	return refused
}

// lineSet ignores indentation and line endings.
type lineSet map[string]bool

func (s lineSet) add(data []byte) {
	for line := range bytes.Lines(data) {
		s[string(bytes.TrimSpace(line))] = true
	}
}

func (s lineSet) has(line []byte) bool { return s[string(bytes.TrimSpace(line))] }
