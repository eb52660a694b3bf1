package devcontainer

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// plainCommand has only words, and nothing that a shell would act on.
var plainCommand = text.Pattern(`^[\w ./:=@,+\[\]-]+$`)

// lifecycle takes the commands that only install dependencies. Others are mostly for a person's shell and editor.
func (r *reader) lifecycle(key string, all commands) {
	for _, command := range all {
		steps := r.installs(command, r.path+", "+key)
		if steps == nil {
			r.passOver(key, "`"+command+"` is not known to only install dependencies")
		}
		r.Setup = append(r.Setup, steps...)
	}
}

// installs returns nil unless each part of the command is an install.
func (r *reader) installs(command, from string) (steps []source.Step) {
	for part := range strings.SplitSeq(command, "&&") {
		words := strings.Fields(part)
		// What root installs with --user, the sandbox's ordinary user might not see.
		if len(words) == 0 || !plainCommand().MatchString(part) || slices.Contains(words, "--user") {
			return nil
		}
		of, kind := language.Recognize(r.files, "", words)
		if kind != language.Install {
			return nil
		}
		if setup, _ := language.Provide(words[0]); setup != "" {
			steps = append(steps, source.Step{Run: setup, Language: of, From: from})
		}
		steps = append(steps, source.Step{Run: strings.Join(words, " "), Language: of, From: from})
	}
	return steps
}
