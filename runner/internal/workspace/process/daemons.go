package process

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

const maxDaemons = 5

// helper matches the arguments of what tools leave running only to be quicker the next time.
var helper = text.Pattern(`GradleDaemon|KotlinCompileDaemon|org\.gradle\.|mvnd|VBCSCompiler|MSBuild|sccache|gpg-agent|dirmngr|keyboxd|` +
	`\*\* telemetry \*\*|\bgit (maintenance|gc)\b|esbuild --service`)

// daemons names the programs that this process has adopted. A shell stands for what it runs.
func daemons() (names []string) {
	all, _ := everyProcess() // without a list, none is named
	for parents := []int{os.Getpid()}; len(parents) > 0; parents = parents[1:] {
		for _, p := range all {
			if p.parent != parents[0] {
				continue
			}
			args, _ := argsAndEnv(p.pid)
			// A server may write its title over its arguments.
			title := strings.Fields(strings.Join(args, " "))
			if len(title) == 0 || helper().MatchString(strings.Join(title, " ")) {
				continue
			}
			name := text.Clip(filepath.Base(strings.TrimSuffix(title[0], ":")), 60)
			if slices.Contains([]string{"bash", "sh", "su", "runuser"}, name) && slices.ContainsFunc(all, func(child living) bool { return child.parent == p.pid }) {
				parents = append(parents, p.pid)
			} else if !slices.Contains(names, name) && len(names) < maxDaemons {
				names = append(names, name)
			}
		}
	}
	return names
}
