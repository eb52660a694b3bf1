package shell

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// programs.txt explains its own format.
//
//go:embed programs.txt
var programsText string

type programs struct {
	rules map[string][]rule
	// takes lists the options with a value, by "program" or "program subcommand".
	takes map[string][]string
	// wrappers says how many operands come before the command that is run.
	wrappers map[string]int
}

// rule is one line of the table. In operands and options, each item lists alternatives.
type rule struct {
	operands, options [][]string
	noMore            bool
	classes           []Class
	targets           []string
	prints            string
	why               string
}

var table = sync.OnceValue(func() programs {
	t := programs{map[string][]rule{}, map[string][]string{}, map[string]int{}}
	for line := range strings.Lines(strings.ReplaceAll(programsText, "|\n  ", "|")) {
		if command, meaning, isRow := strings.Cut(line, " = "); isRow && line[0] != '#' {
			t.add(strings.Fields(command), meaning)
		}
	}
	return t
})

func (t programs) add(command []string, meaning string) {
	meaning, why, _ := strings.Cut(meaning, " : ")
	words := strings.Fields(meaning)
	r := newRule(command[1:], words, strings.TrimSpace(why))
	for name := range strings.SplitSeq(command[0], "|") {
		keys := []string{name}
		if len(r.operands) > 0 {
			keys = nil
			for _, subcommand := range r.operands[0] {
				keys = append(keys, name+" "+subcommand)
			}
		}
		for _, key := range keys {
			for _, word := range words[1:] {
				if word[0] == '-' && !slices.Contains(t.takes[key], word) {
					t.takes[key] = append(t.takes[key], word)
				}
			}
			if words[0] == "wraps" {
				t.wrappers[key], _ = strconv.Atoi(words[1]) // a test reads every line
			}
		}
		if words[0] != "takes" && words[0] != "wraps" {
			t.rules[name] = append(t.rules[name], r)
		}
	}
}

func newRule(conditions, meaning []string, why string) rule {
	r := rule{why: why}
	for _, word := range conditions {
		switch {
		case word == "$":
			r.noMore = true
		case word[0] == '-':
			r.options = append(r.options, strings.Split(word, "|"))
		default:
			r.operands = append(r.operands, strings.Split(word, "|"))
		}
	}
	for class := range strings.SplitSeq(meaning[0], "+") {
		r.classes = append(r.classes, Class(class))
	}
	for _, word := range meaning[1:] {
		if prints, is := strings.CutPrefix(word, ">"); is {
			r.prints = prints
		} else {
			r.targets = append(r.targets, word)
		}
	}
	return r
}
