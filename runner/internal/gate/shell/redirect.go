package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// sink is a redirection to a path.
type sink struct {
	op     syntax.RedirOperator
	file   string
	stdout bool
}

// redirected follows command with the statement's redirections in force, and returns what still reaches stdout.
func (w *walker) redirected(s *syntax.Stmt, command func() string) string {
	if len(s.Redirs) == 0 {
		return command()
	}
	outer, stdin, diversions := w.stdin, w.stdin, 0
	var sinks []sink
	for _, r := range s.Redirs {
		target := w.target(r)
		switch {
		case isInput(r):
			if text := w.input(r, target); r.N == nil || r.N.Value == "0" {
				stdin = text
			}
		case r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "":
			if onStdout(r) || target != "1" {
				diversions += 2 // what goes where is no longer followed
			}
		default:
			sinks = append(sinks, sink{r.Op, target, onStdout(r)})
			if onStdout(r) {
				diversions++
			}
		}
	}
	start := w.now
	w.stdin = stdin
	out := command()
	w.stdin = outer
	if diversions > 1 || s.Cmd == nil && diversions == 0 { // the latter is $(< file)
		out = anything
	}
	end := w.now
	w.now = start // the files were opened before the command ran
	for _, sink := range sinks {
		kind, text := Put, anything
		if sink.op == syntax.AppOut || sink.op == syntax.AppAll {
			kind = Add
		}
		if sink.stdout {
			text = out
		}
		w.writes(sink.op.String(), kind, sink.file, text)
	}
	w.now = end
	if diversions == 0 {
		return out
	}
	return anything
}

func isInput(r *syntax.Redirect) bool {
	return r.Op == syntax.RdrIn || r.Op == syntax.DplIn || r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc
}

func onStdout(r *syntax.Redirect) bool {
	return r.Op != syntax.RdrInOut && (r.N == nil || r.N.Value == "1")
}

// target is the word after the operator. For "< <(list)" it is what the list prints.
func (w *walker) target(r *syntax.Redirect) string {
	if list := substitutedInput(r); list != nil {
		return w.subshell(list.Stmts)
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return ""
	case syntax.WordHdoc:
		return w.unsplit(r.Word)
	}
	return anyOf(w.fields([]*syntax.Word{r.Word}))
}

func substitutedInput(r *syntax.Redirect) *syntax.ProcSubst {
	if r.Op != syntax.RdrIn || len(r.Word.Parts) != 1 {
		return nil
	}
	list, _ := r.Word.Parts[0].(*syntax.ProcSubst)
	return list
}

func (w *walker) input(r *syntax.Redirect, target string) string {
	switch {
	case r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc:
		return w.hereDocument(r)
	case r.Op == syntax.WordHdoc:
		return target + "\n"
	case substitutedInput(r) != nil:
		return target
	case isSocket(target):
		w.note(Remote, "< opens a network connection")
	default:
		w.mention(target)
	}
	return anything
}

func (w *walker) hereDocument(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	quoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
	var body strings.Builder
	for i, part := range r.Hdoc.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if !isLiteral {
			body.WriteString(strings.ReplaceAll(w.expansion(part), gap, " "))
			continue
		}
		text := literal.Value
		w.spend(len(text))
		if r.Op == syntax.DashHdoc {
			text = withoutIndent(text, i == 0)
		}
		if !quoted {
			text = unescape(text, "$`\\")
		}
		body.WriteString(text)
	}
	return body.String()
}

func withoutIndent(text string, atLineStart bool) string {
	rows := strings.Split(text, "\n")
	for i, row := range rows {
		if i > 0 || atLineStart {
			rows[i] = strings.TrimLeft(row, "\t")
		}
	}
	return strings.Join(rows, "\n")
}
