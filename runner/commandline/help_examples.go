package commandline

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// examples has one command line on each line. Each is shown in the help of the command that it runs.
const examples = `surehand demo
surehand init
surehand init --action example/surehand@v1.0.0 --no-key
surehand init --key anthropic --try
surehand run "Fix the failing date test" --accept "go test ./..."
surehand run "Add a --json flag" --image golang:1.26 --preset thorough
surehand run "Rename Load to Open" --budget 0.50 --json
surehand resume
surehand resume 3f9a --answer "Keep the old flag as an alias"
surehand doctor
surehand ask "Where are retries decided?"
surehand subagent reviewer "Is the cache safe under concurrent use?"
surehand status --all
surehand show 3f9a
surehand prune
surehand keys --check
surehand models --source anthropic
surehand cost --days 7 --json
surehand swebench instances.jsonl --output predictions.jsonl --first 5
surehand policy --config new.yml
surehand lessons add --if "you write a migration" --then "test the way back"
surehand lessons inject "Add a migration for invoices"
surehand open "Add a --json flag"
surehand continue 3f9a --lease 2h
surehand save --done "The flag is parsed"
surehand offer --done "The flag is parsed" --next "Print the JSON"
surehand adapter install claude-code --project .
surehand replay 3f9a --config new.yml
surehand serve --root . --jobs 2
surehand mcp --root .
surehand schema request
surehand bot setup --url https://bot.example.com
surehand bot serve --listen 127.0.0.1:8080
surehand completion bash > ~/.local/share/bash-completion/completions/surehand
surehand completion zsh > "${fpath[1]}/_surehand"
surehand completion fish > ~/.config/fish/completions/surehand.fish`

// examplesFor returns a command's examples. For nil, it returns the first of each command in the first group.
func examplesFor(command *kong.Node) []string {
	if command != nil {
		return examplesOf(command.FullPath())
	}
	var lines []string
	for _, name := range commandGroups()[0].commands {
		lines = append(lines, examplesOf("surehand " + name)[0])
	}
	return lines
}

func examplesOf(path string) []string {
	return slices.DeleteFunc(strings.Split(examples, "\n"), func(line string) bool {
		return !strings.HasPrefix(line+" ", path+" ")
	})
}
