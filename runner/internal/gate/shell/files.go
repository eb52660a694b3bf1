package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (w *walker) remove(name string, words []string) string {
	args := parse(words)
	recursive := args.mayHave("-r", "-R", "--recursive")
	if len(args.operands) == 0 {
		w.note(Write, name+" deletes files")
	}
	for _, file := range args.operands {
		w.touches(name, file)
		switch {
		case strings.Contains(w.resolve(file), fresh):
			w.note(Write, name+" deletes what mktemp made")
		case recursive && under(w.place.Scratch, w.resolve(file)):
			w.note(Write, name+" deletes from the task's scratch folder")
		case recursive:
			w.note(Destructive, name+" -r deletes a folder")
		case strings.ContainsAny(file, anything+wild+below):
			w.note(Destructive, name+" deletes files that are not named one by one")
		default:
			w.step(Write, name+" deletes "+show(file), Step{Kind: Remove, Path: file})
		}
	}
	return anything
}

// copy follows cp and mv.
func (w *walker) copy(name string, words []string) string {
	args := parse(words, "-t", "--target-directory", "-S", "--suffix")
	sources, target := args.operands, "."
	if dirs := args.values("-t", "--target-directory"); len(dirs) > 0 {
		target = dirs[0] + "/"
	} else if last := len(sources) - 1; last >= 0 {
		sources, target = sources[:last], sources[last]
	}
	if len(sources) > 1 {
		target += "/"
	}
	kind, why := Copy, name+" writes "+show(target)
	if name == "mv" {
		kind = Move
		w.touches(name, target)
	} else if !w.opens(name, target) {
		w.note(Read, "cp to a stream only reads")
		return anything
	}
	// Other options make links or backups, or may skip the file.
	if len(sources) == 0 || !args.only("-f", "--force", "-v", "--verbose", "-p", "-r", "-R", "-t", "--target-directory", "--") {
		w.note(Write, why)
	}
	for _, source := range sources {
		if kind == Move {
			w.touches(name, source)
		}
		w.step(Write, why, Step{Kind: kind, Path: target, From: cmp.Or(source, anything), Known: !w.rebuilt})
	}
	return anything
}

func (w *walker) tee(name string, words []string) string {
	w.note(Read, "tee only reads")
	args, kind := parse(words), Put
	if args.mayHave("-a", "--append") {
		name, kind = "tee -a", Add
	}
	for _, file := range args.operands {
		if w.spend(len(w.stdin)) {
			w.writes(name, kind, file, w.stdin)
		}
	}
	return w.stdin
}

func (w *walker) dd(name string, words []string) string {
	w.note(Read, "dd only reads")
	kind := Put
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "oflag=") && strings.Contains(word, "append") }) {
		kind = Add
	}
	for _, word := range words {
		if file, is := strings.CutPrefix(word, "of="); is || strings.HasPrefix(word, anything) {
			w.writes(name, kind, file, anything)
		}
	}
	return anything
}

func (w *walker) mktemp(name string, words []string) string {
	args := parse(words, "-p", "--suffix")
	dir := w.now.get("TMPDIR")
	switch given := args.values("-p", "--tmpdir"); {
	case len(given) > 0:
		dir = cmp.Or(given[0], dir)
	case len(args.operands) > 0 && !args.has("-t"):
		dir = path.Dir(args.operands[0])
		if unknown(args.operands[0]) {
			dir = anything
		}
	}
	w.note(Repeatable, "mktemp is safe to repeat")
	w.touches(name, dir)
	return dir + "/" + fresh + "\n"
}
