package shell

import (
	"slices"
	"strings"
)

func (w *walker) git(name string, words []string) string {
	global := leading(words, "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
	w.goTo(global.values("-C"))
	if slices.ContainsFunc(global.values("-c"), runsCode) || global.has("--exec-path", "--config-env") {
		w.note(Opaque, "git is given a setting that may run other programs")
	}
	changes := w.changes
	out := w.gitCommand(global.operands)
	if elsewhere := global.values("--git-dir", "--work-tree", "--namespace"); w.changes > changes {
		for _, dir := range elsewhere {
			w.untraced = true
			w.touches(name, dir)
		}
	}
	return out
}

func runsCode(setting string) bool {
	setting = strings.ToLower(setting)
	return !slices.ContainsFunc([]string{"user.", "color.", "advice.", "init.defaultbranch=", "safe.", "commit.gpgsign=", "core.quotepath=",
		"core.autocrlf=", "core.pager=cat", "core.editor=true"}, func(harmless string) bool { return strings.HasPrefix(setting, harmless) })
}

func (w *walker) gitCommand(words []string) string {
	if len(words) == 0 {
		w.note(Read, "git only reads")
		return anything
	}
	switch words[0] {
	case "commit":
		w.commit(parse(words[1:], table().takes["git commit"]...))
		return anything
	case "init":
		w.untraced = true // a later commit may go to a repository that is not there yet
	case "rev-parse":
		if slices.Contains(words, "--show-toplevel") && under(w.place.Dir, resolve("/", w.now.dir)) {
			w.lookUp("git", words)
			return resolve("/", w.place.Dir) + "/" + below + "\n"
		}
	}
	return w.lookUp("git", words)
}

func (w *walker) commit(args arguments) {
	if args.has("--dry-run") {
		w.note(Read, "git commit --dry-run only reads")
		return
	}
	kind := Commit
	if args.mayHave("--amend") {
		kind = Amend
	}
	w.doubtOptions("git commit", args)
	w.touches("git commit", ".")
	w.step(Append, "git commit adds a commit", Step{Kind: kind, Path: "."})
	w.untraced = w.untraced || w.now.variables[reflogTag] != variable{fresh, true}
}
