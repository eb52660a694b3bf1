package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScriptBytes = 256 << 10
	// maxDepth counts statements, wrappers and nested scripts. A chain of && nests once for each link.
	maxDepth = 1000
	// fullBudget bounds time and memory. It is spent in bytes of text handled, and on each statement.
	fullBudget    = 4 << 20
	statementCost = 100
)

// walker follows a script as bash would run it, but down every branch. Its methods return what a part prints.
type walker struct {
	findings
	place Place
	now   *state
	stdin string
	// repeated is set inside anything that may run more than once.
	repeated bool
	// jumps are the states in which break, continue or return left a loop or function.
	jumps     []*state
	functions map[string]*function
	budget    int
	depth     int
}

func (w *walker) spend(cost int) bool {
	if w.depth > maxDepth {
		w.budget = 0
	}
	w.budget -= cost
	return w.budget > 0
}

// afford pays for handling a value, which is unknown once the budget is spent.
func (w *walker) afford(value string) string {
	if !w.spend(len(value)) {
		return anything
	}
	return value
}

// script also follows the statements before a syntax error, since bash runs them.
func (w *walker) script(source string) string {
	if unknown(source) {
		w.note(Opaque, "it runs code that is only known at run time")
	}
	if !w.spend(4 * len(source)) {
		return anything
	}
	// A here-document is filled in only once its line has been read, so nothing is followed before the end.
	var statements []*syntax.Stmt
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			w.note(Opaque, "it cannot be parsed: "+show(err.Error()))
			break
		}
		statements = append(statements, statement)
	}
	return w.list(statements)
}

func (w *walker) list(statements []*syntax.Stmt) string {
	var out strings.Builder
	for _, statement := range statements {
		out.WriteString(w.settled(statement))
	}
	return out.String()
}

// settled follows a statement after which the script goes on, whether it failed or not.
func (w *walker) settled(s *syntax.Stmt) string {
	out, failed := w.statement(s)
	w.merge(failed)
	return out
}

func (w *walker) merge(other *state) {
	if w.now != other && w.spend(w.now.size()+other.size()) {
		w.now = w.now.or(other)
	}
}

// statement leaves w.now as it is after success, and returns the state after failure.
func (w *walker) statement(s *syntax.Stmt) (out string, failed *state) {
	w.depth++
	defer func() { w.depth-- }()
	if !w.spend(statementCost) {
		return anything, w.now
	}
	before := w.now
	out = w.redirected(s, func() (out string) {
		if pair, ok := s.Cmd.(*syntax.BinaryCmd); ok {
			out, failed = w.pair(pair)
			return out
		}
		out = w.command(s.Cmd)
		failed = w.now
		return out
	})
	switch {
	case s.Background:
		w.now, failed = before, before
	case s.Negated:
		w.now, failed = failed, w.now
	}
	return w.afford(out), failed
}

func (w *walker) pair(pair *syntax.BinaryCmd) (out string, failed *state) {
	if pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll {
		piped := w.apart(func() string { return w.settled(pair.X) })
		return w.apart(func() string {
			w.stdin = piped
			return w.settled(pair.Y)
		}), w.now
	}
	first, firstFailed := w.statement(pair.X)
	if pair.Op == syntax.AndStmt {
		second, secondFailed := w.statement(pair.Y)
		succeeded := w.now
		w.now = firstFailed
		w.merge(secondFailed)
		failed, w.now = w.now, succeeded
		return first + second, failed
	}
	succeeded := w.now
	w.now = firstFailed
	_, failed = w.statement(pair.Y)
	w.merge(succeeded)
	return anything, failed
}

// apart follows a part that has a process of its own, whose variables and folder end with it.
func (w *walker) apart(follow func() string) string {
	now, stdin, repeated, jumps := w.now, w.stdin, w.repeated, w.jumps
	defer func() { w.now, w.stdin, w.repeated, w.jumps = now, stdin, repeated, jumps }()
	return follow()
}

func (w *walker) subshell(statements []*syntax.Stmt) string {
	return w.apart(func() string { return w.list(statements) })
}

func (w *walker) command(command syntax.Command) string {
	switch c := command.(type) {
	case nil:
		return ""
	case *syntax.CallExpr:
		return w.call(c)
	case *syntax.Block:
		return w.list(c.Stmts)
	case *syntax.Subshell:
		return w.subshell(c.Stmts)
	case *syntax.IfClause:
		w.ifClause(c)
	case *syntax.CaseClause:
		w.caseClause(c)
	case *syntax.WhileClause:
		w.whileClause(c)
	case *syntax.ForClause:
		w.forClause(c)
	case *syntax.FuncDecl:
		w.define(c)
	case *syntax.DeclClause:
		w.declare(c)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return w.settled(c.Stmt)
		}
	case *syntax.CoprocClause:
		w.subshell([]*syntax.Stmt{c.Stmt})
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		w.scan(c)
	default:
		w.note(Opaque, "it uses syntax that is not examined")
	}
	return anything
}
