package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		w.note(Opaque, "it uses syntax that is not examined")
		return anything
	}
	name := p.Param.Value
	value := w.afford(w.now.get(name))
	switch {
	case p.Length || slices.Contains([]string{"$", "?", "#", "!", "RANDOM", "SECONDS", "BASHPID", "UID", "USER"}, name):
		value = wild
	case p.Excl || name != "@" && p.Index == nil && strings.Contains(value, gap):
		value = anything
	}
	if p.Index != nil {
		w.scan(p.Index)
		if word, ok := p.Index.(*syntax.Word); !ok || word.Lit() != "@" {
			value = someOf(anyOf(splitItems(value)))
		}
	}
	switch {
	case p.Slice != nil:
		for _, bound := range []syntax.ArithmExpr{p.Slice.Offset, p.Slice.Length} {
			if bound != nil {
				w.scan(bound)
			}
		}
		return reshaped(value, isName(value))
	case p.Repl != nil:
		old, with := w.unsplit(p.Repl.Orig), w.unsplit(p.Repl.With)
		return reshaped(value, local(with) || with == "" && !strings.Contains(value, old+"/"))
	case p.Exp != nil:
		return w.operate(name, value, p.Exp.Op, w.unsplit(p.Exp.Word))
	}
	return value
}

func (w *walker) operate(name, value string, op syntax.ParExpOperator, word string) string {
	switch op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return value
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if value != "" {
			return value
		}
		w.now = w.now.without(name)
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if onePath(value) && !strings.Contains(word, "/") && op == syntax.RemSmallSuffix {
			return path.Dir(value) + "/" + wild
		}
		return reshaped(value, true)
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if op == syntax.RemLargePrefix && word == "*/" {
			return wild
		}
		return reshaped(value, isName(value) || strings.HasSuffix(word, "/") || strings.HasSuffix(word, "."))
	case syntax.UpperFirst, syntax.UpperAll, syntax.LowerFirst, syntax.LowerAll:
		return reshaped(value, true)
	}
	return anything
}

// reshaped is a value after a change to its text that, if tame, leaves a relative path relative.
func reshaped(value string, tame bool) string {
	if tame && local(value) {
		return below
	}
	return anything
}

func (w *walker) assignment(a *syntax.Assign, export bool) {
	if a.Name == nil {
		w.note(Opaque, "it sets a variable whose name is only known at run time")
		return
	}
	name, value, between := a.Name.Value, w.unsplit(a.Value), ""
	switch {
	case a.Naked && !export:
		value = anything
	case a.Naked:
		w.now = w.now.with(name, w.now.get(name), true)
		return
	case a.Index != nil:
		w.scan(a.Index)
		value = anything
	case a.Array != nil:
		value, between = w.array(a.Array), gap
	}
	if a.Append {
		value = w.now.get(name) + between + value
	}
	w.assign(name, value, export)
}

func (w *walker) array(array *syntax.ArrayExpr) string {
	var items []string
	for _, element := range array.Elems {
		if element.Index != nil {
			w.scan(element.Index)
		}
		if element.Value != nil {
			items = append(items, w.fields([]*syntax.Word{element.Value})...)
		}
	}
	if len(items) == 0 {
		return anything
	}
	return strings.Join(items, gap)
}

func (w *walker) assign(name, value string, export bool) {
	if changesMeaning(name, value) {
		w.note(Opaque, "setting "+show(name)+" changes what commands do")
	}
	if name == "GIT_DIR" || name == "GIT_WORK_TREE" {
		w.touches("git", value)
	}
	if w.spend(len(value) + 4*len(w.now.variables)) {
		w.now = w.now.with(name, value, export)
	}
}

// changesMeaning reports whether the setting makes a known command run other code, or work somewhere else.
func changesMeaning(name, value string) bool {
	switch name {
	case "PATH":
		return !strings.HasPrefix(value, anything+":") // folders added at the end hide nothing
	case "PAGER", "GIT_PAGER", "EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR":
		return !slices.Contains([]string{"", "cat", "true", ":"}, value)
	case "IFS", "CDPATH", "PWD", "BASH_ENV", "ENV", "PS4", "LD_PRELOAD", "DYLD_INSERT_LIBRARIES":
		return true
	case "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS":
		return false
	}
	return strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "GIT_AUTHOR_") && !strings.HasPrefix(name, "GIT_COMMITTER_")
}

// declare follows export, local, declare and their like.
func (w *walker) declare(c *syntax.DeclClause) {
	options := ""
	for _, a := range c.Args {
		if a.Name == nil && a.Value != nil {
			if word := w.unsplit(a.Value); strings.HasPrefix(word, "-") {
				options += word[1:]
				continue
			}
		}
		w.assignment(a, c.Variant.Value == "export" || strings.Contains(options, "x"))
	}
	if strings.Trim(options, "xragfpF") != "" || c.Variant.Value == "nameref" {
		w.note(Opaque, c.Variant.Value+" changes what assignments do")
	}
}
