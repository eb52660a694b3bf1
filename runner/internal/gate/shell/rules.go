package shell

import (
	"cmp"
	"slices"
	"strings"
)

// lookUp applies the first rule of the table that fits.
func (w *walker) lookUp(name string, words []string) string {
	takes := table().takes[name]
	args := parse(words, takes...)
	if len(args.operands) > 0 {
		if more := table().takes[name+" "+args.operands[0]]; more != nil {
			args = parse(words, slices.Concat(takes, more)...)
		}
	}
	for _, r := range table().rules[name] {
		if !r.fitsOperands(args.operands) {
			continue
		}
		if r.fitsOptions(args) {
			return w.apply(r, name, args)
		}
		if r.classes[0].rank() > Repeatable.rank() {
			w.doubtOptions(name, args)
		}
	}
	if len(table().rules[name]) > 0 && len(args.operands) > 0 && isName(args.operands[0]) {
		name += " " + args.operands[0]
	}
	w.note(Opaque, show(name)+" can do anything")
	return anything
}

func (r rule) fitsOperands(operands []string) bool {
	if !r.noMore {
		operands = operands[:min(len(operands), len(r.operands))]
	}
	return slices.EqualFunc(r.operands, operands, func(choices []string, operand string) bool {
		return slices.ContainsFunc(choices, func(choice string) bool { return wildcardMatch(choice, operand) })
	})
}

func (r rule) fitsOptions(args arguments) bool {
	has := args.has
	if r.classes[0].rank() > Repeatable.rank() {
		has = args.mayHave
	}
	return !slices.ContainsFunc(r.options, func(choices []string) bool { return !has(choices...) })
}

func (w *walker) apply(r rule, name string, args arguments) string {
	who := r.subject(name, args)
	for _, class := range r.classes {
		w.note(class, who+" "+cmp.Or(r.why, class.phrase()))
	}
	w.rebuilt = w.rebuilt || r.classes[0] == Repeatable && name != "mkdir"
	args.operands = args.operands[r.subcommands():]
	for _, target := range r.targets {
		if target == "system" {
			w.outside(who + " changes this machine, outside the workspace")
		}
		for _, file := range w.paths(target, args) {
			if file != "-" && !isStream(w.resolve(file)) {
				w.touches(who, file)
			}
		}
	}
	switch r.prints {
	case "":
		return anything
	case "name":
		return wild + "\n"
	}
	return pathsUnder(w.paths(r.prints, args))
}

// subcommands counts the leading operands that the rule names in full.
func (r rule) subcommands() int {
	for i, choices := range r.operands {
		if strings.ContainsAny(choices[0], "*.") {
			return i
		}
	}
	return len(r.operands)
}

// subject is the words that made the rule fit, such as "git reset --hard".
func (r rule) subject(name string, args arguments) string {
	words := append([]string{name}, args.operands[:r.subcommands()]...)
	for _, choices := range r.options {
		words = append(words, choices[max(0, slices.IndexFunc(choices, func(choice string) bool { return args.has(choice) }))])
	}
	return show(strings.Join(words, " "))
}

func (w *walker) paths(target string, args arguments) []string {
	switch target {
	case "system":
		return nil
	case "all":
		return args.operands
	case "rest":
		return args.afterPattern()
	case "last":
		return args.operands[max(0, len(args.operands)-1):]
	case "venv":
		if given := args.values("-t", "--target", "--prefix"); len(given) > 0 {
			return given
		}
		return []string{w.now.get("VIRTUAL_ENV")}
	}
	if target[0] == '-' {
		return args.values(target)
	}
	return []string{target}
}

func (c Class) phrase() string {
	return []string{"only reads", "is safe to repeat", "changes files", "adds to the history", "talks to another machine",
		"can do anything", "destroys data"}[c.rank()]
}
