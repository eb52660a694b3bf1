package workflow

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script follows the shell code of one step.
type script struct {
	*trace
	// own are the step's variables, with those that it exports, and local the ones that it only assigns.
	own, local value
	dir        string
	// mayFail is set in a step whose failure CI ignores.
	mayFail bool
	// unsure is set in code that may not run, or may run many times.
	unsure bool
	// depth counts the script files that led here.
	depth int
}

func (s *script) read(code string) {
	statements, ok := parseShell(code)
	if !ok {
		s.gaps = true
		s.passOver("its shell code cannot be read")
	}
	s.all(statements)
}

func (s *script) all(statements []*syntax.Stmt) {
	for _, statement := range statements {
		s.statement(statement)
	}
}

func (s *script) statement(statement *syntax.Stmt) {
	if !s.spend(1) {
		return
	}
	if statement.Background && !s.unsure {
		if line := printed(statement.Cmd); line != "redis-server" || !s.packagedServer(line) {
			s.doubt(shown(line) + " is left running for the tests")
		}
		return
	}
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		s.call(c, statement.Redirs)
	case *syntax.DeclClause:
		for _, assign := range c.Args {
			s.assign(assign, c.Variant.Value == "export")
		}
	case *syntax.BinaryCmd:
		s.binary(c)
	case *syntax.Block:
		s.all(c.Stmts)
	case *syntax.Subshell:
		inner := *s
		inner.all(c.Stmts)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			s.statement(c.Stmt)
		}
	case *syntax.IfClause:
		s.choice(c)
	default:
		s.perhaps(statement.Cmd)
	}
}

// binary follows both sides of &&. Of || and of a pipe it follows the first, as the rest retries, excuses or formats.
func (s *script) binary(c *syntax.BinaryCmd) {
	holds, decided := s.decide([]*syntax.Stmt{c.X})
	switch {
	case decided && holds == (c.Op == syntax.AndStmt):
		s.statement(c.Y)
	case decided:
	case isTest(c.X):
		s.perhaps(c.Y)
	case c.Op == syntax.AndStmt:
		s.statement(c.X)
		s.statement(c.Y)
	case c.Op == syntax.OrStmt:
		s.statement(c.X)
	default:
		s.statement(c.X)
		s.perhaps(c.Y)
	}
}

func isTest(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	_, isClause := statement.Cmd.(*syntax.TestClause)
	return isClause || isCall && len(call.Args) > 0 && slices.Contains([]string{"[", "test"}, call.Args[0].Lit())
}

func (s *script) choice(c *syntax.IfClause) {
	holds, decided := s.decide(c.Cond)
	switch {
	case len(c.Cond) == 0 || decided && holds:
		s.all(c.Then)
	case !decided:
		s.perhaps(c)
	case c.Else != nil:
		s.choice(c.Else)
	}
}

// decide answers a test for a file, or a comparison of known texts.
func (s *script) decide(condition []*syntax.Stmt) (holds, decided bool) {
	if len(condition) != 1 || !isTest(condition[0]) {
		return false, false
	}
	inner, _ := parseShell("test " + strings.Trim(strings.TrimPrefix(printed(condition[0].Cmd), "test"), "[] "))
	if len(inner) != 1 {
		return false, false
	}
	call, isCall := inner[0].Cmd.(*syntax.CallExpr)
	if !isCall {
		return false, false
	}
	line := s.line(call.Args[1:])
	words := wordsOf(line)
	switch {
	case strings.ContainsAny(line, openMark+"$*"):
	case len(words) == 2 && slices.Contains([]string{"-f", "-d", "-e"}, words[0]):
		return s.files.Has(inside(s.dir, words[1])) != condition[0].Negated, true
	case len(words) == 2 && (words[0] == "-n" || words[0] == "-z"):
		return (words[1] == "") == (words[0] == "-z") != condition[0].Negated, true
	case len(words) == 3 && slices.Contains([]string{"=", "==", "!="}, words[1]):
		return (words[0] == words[2]) == (words[1] != "!=") != condition[0].Negated, true
	}
	return false, false
}

// perhaps looks at the commands in code whose course is not known. None of them is taken.
func (s *script) perhaps(node syntax.Node) {
	if node == nil {
		return
	}
	inner := *s
	inner.unsure = true
	syntax.Walk(node, func(n syntax.Node) bool {
		call, isCall := n.(*syntax.CallExpr)
		if isCall && s.spend(1) {
			inner.call(call, nil)
			for _, assign := range call.Assigns {
				s.local = s.local.with(assign.Name.Value, unknown)
			}
		}
		return !isCall
	})
}

func (s *script) assign(assign *syntax.Assign, exported bool) {
	if assign.Name == nil {
		return
	}
	name, v := assign.Name.Value, unknown
	if assign.Naked {
		v = s.local.get(name)
	} else if assign.Array == nil && !assign.Append {
		v = textValue("")
		if assign.Value != nil {
			v = textValue(strings.Join(wordsOf(`""`+s.filled(assign.Value.Parts)), " "))
		}
	}
	s.local = s.local.with(name, v)
	if exported {
		s.own = s.own.with(name, v)
	}
}

func (s *script) line(words []*syntax.Word) string {
	var filled []string
	for _, word := range words {
		if written := s.filled(word.Parts); strings.TrimSpace(written) != "" && printed(word) != `"$@"` && len(filled) < maxKeys {
			filled = append(filled, written)
		}
	}
	if len(filled) == maxKeys {
		return unknownMark
	}
	return strings.Join(filled, " ")
}

// call follows a simple command.
func (s *script) call(call *syntax.CallExpr, redirects []*syntax.Redirect) {
	args := withoutWrappers(call.Args)
	if len(call.Args) == 0 {
		for _, assign := range call.Assigns {
			s.assign(assign, false)
		}
		return
	}
	// Variables before a command are that command's alone.
	inner := *s
	for _, assign := range call.Assigns {
		inner.assign(assign, true)
	}
	// A service knows its superuser by name, and not by who runs the client.
	if len(args) > 3 && args[0].Lit() == "sudo" && args[2].Lit() == "postgres" && clientPackages[args[3].Lit()] != "" {
		args, inner.own = args[3:], inner.own.with("PGUSER", textValue("postgres"))
	}
	c := command{line: inner.line(args), dir: s.dir, own: inner.own, where: s.where}
	c.words = wordsOf(c.line)
	output := ""
	for _, redirect := range redirects {
		switch target := unquoted(redirect.Word.Parts); {
		case redirect.Op == syntax.RdrIn:
			c.line += " < " + inner.filled(redirect.Word.Parts)
		case redirect.Hdoc != nil || redirect.Op == syntax.WordHdoc:
			c.line += " " + unknownMark
		case redirect.Op != syntax.DplOut && target != "/dev/null":
			output = strings.Trim(target, "${}")
		}
	}
	switch {
	case len(c.words) == 0:
	case c.words[0] == "cd" || c.words[0] == "pushd":
		s.dir = inside(s.dir, c.words[len(c.words)-1])
		if len(c.words) == 1 || c.words[1] == "-" {
			s.dir = unknownMark
		}
	case c.words[0] == "popd":
		s.dir = unknownMark
	case output == "GITHUB_ENV" || output == "GITHUB_PATH":
		s.export(output, c.words)
	default:
		inner.command(c, output)
	}
}

// withoutWrappers drops sudo, which setup has no need of, and time.
func withoutWrappers(args []*syntax.Word) []*syntax.Word {
	for len(args) > 1 && (args[0].Lit() == "sudo" || args[0].Lit() == "time") && args[1].Lit() != "-u" {
		args = args[1:]
		for len(args) > 1 && (strings.HasPrefix(args[0].Lit(), "-") || strings.Contains(args[0].Lit(), "=")) {
			args = args[1:]
		}
	}
	return args
}

// export follows a write to GITHUB_ENV or GITHUB_PATH.
func (s *script) export(file string, words []string) {
	written := strings.Join(words[1:], " ")
	switch {
	case s.unsure || words[0] != "echo" && (words[0] != "printf" || len(words) != 2):
		s.gaps = true
		s.passOver("what it writes to %s is not known", file)
	case file == "GITHUB_PATH":
		s.env = s.env.with("PATH", textValue(written+":"+cmp.Or(s.env.get("PATH").text, "$PATH")))
	default:
		s.env = s.env.plus(assignments(strings.Split(written, `\n`)))
	}
}
