package language

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

// HidesFailure reports whether a command leads to tests whose failure would not be its own.
func HidesFailure(files *source.Files, dir string, words []string) bool {
	c := newCommand(files, dir)
	c.run(words)
	return *c.hidesFailure
}

// hiddenCalls finds the commands whose exit status a script drops: before `|| true`, in a pipe, or before its last line.
func hiddenCalls(file *syntax.File, text string) map[*syntax.CallExpr]bool {
	hidden := map[*syntax.CallExpr]bool{}
	if strings.Contains(text, "$?") || strings.Contains(text, "PIPESTATUS") {
		return hidden
	}
	says := func(node syntax.Node, pattern string) bool {
		return match(text[min(int(node.Pos().Offset()), len(text)):min(int(node.End().Offset()), len(text))], pattern) != ""
	}
	var hide func(syntax.Command)
	hide = func(last syntax.Command) {
		switch last := last.(type) {
		case *syntax.CallExpr:
			hidden[last] = !says(last, `^(exec) `)
		case *syntax.BinaryCmd:
			if last.Op == syntax.AndStmt {
				hide(last.X.Cmd)
				hide(last.Y.Cmd)
			}
		}
	}
	if match(text, `(?m)(^#!.* -\w*e|\bset -\w*e|errexit)`) == "" {
		for _, statement := range file.Stmts[:max(len(file.Stmts)-1, 0)] {
			hide(statement.Cmd)
		}
	}
	pipesFail := strings.Contains(text, "pipefail")
	syntax.Walk(file, func(node syntax.Node) bool {
		both, isBinary := node.(*syntax.BinaryCmd)
		// A formatter such as tap-spec fails when the tests do.
		if isBinary && (both.Op == syntax.OrStmt && says(both.Y, `^(true|:|exit 0|echo [^;&]*)$`) ||
			both.Op == syntax.Pipe && !pipesFail && says(both.Y, `^(tee|cat|grep|sed|tail)\b`)) {
			hide(both.X.Cmd)
		}
		return true
	})
	return hidden
}
