package testrun

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/text"
)

// cargo reads what `cargo test` prints by default, or with --verbose.
type cargo struct {
	checkout *checkout
	all      tally
	// binary is the one that is running, or nil. suite and file are its own.
	binary      *report
	suite, file string
	// workspace is the folder from which the paths of documentation tests start.
	workspace string
	// pending has begun and not ended, and quoting means that the failures' own output is being shown.
	pending string
	quoting bool
}

var (
	cargoRunning = text.Pattern(`^ +(?:Running (unittests )?(\S.*\.rs) \((.+)\)|Doc-tests \S+)$`)
	// cargoVerbose matches the command that stands in the place of that line, after any variables. It names no source,
	// and its program is not quoted.
	cargoVerbose = text.Pattern("^ +Running `" + `(?:\w+=(?:'[^']*'|[^\s'])* )*(/(?:[^ ]| [^-]| - )*?-[0-9a-f]{16})(?: |.$)`)
	// cargoOwnFile matches a source that holds nothing but tests.
	cargoOwnFile  = text.Pattern(`(?:^|/)(?:tests|benches)/(?:[^/]+|[^/]+/main)\.rs$`)
	cargoTest     = text.Pattern(`test (\S+|\S.*\.rs - .*\(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)`)
	cargoDocTest  = text.Pattern(`^(.*\.rs) - (.*?) ?\(line \d+\)$`)
	cargoStatuses = map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
)

func (c *cargo) line(line string) {
	if strings.HasPrefix(line, "error: could not compile `") && !c.quoting {
		c.all.ranBy("cargo")
		c.all.didNotBuild(Everything) // cargo builds all before it runs any
	}
	if !c.checkout.kinds[".rs"] {
		return
	}
	if running := cargoRunning().FindStringSubmatch(line); running != nil && !c.quoting {
		c.begin(running[1] != "", c.sourceOf(running[2], running[3]))
		return
	}
	if running := cargoVerbose().FindStringSubmatch(line); running != nil && !c.quoting {
		suite := c.sourceOf("", running[1])
		c.begin(!cargoOwnFile().MatchString(suite), suite)
		return
	}
	switch {
	case c.binary == nil:
	case strings.HasPrefix(line, "test result: "):
		c.end()
	case line == "failures:" || line == "successes:":
		c.quoting = true
	case c.quoting:
	case strings.HasPrefix(line, "error: test failed"):
		c.ended(Failed)
		c.end()
	default:
		if test := cargoTest().FindStringSubmatch(line); test != nil {
			c.pending, line = test[1], test[2]
		}
		if word, _, _ := strings.Cut(line, ", "); cargoStatuses[word] != "" {
			c.ended(cargoStatuses[word])
		}
	}
}

func (c *cargo) begin(unit bool, suite string) {
	c.end()
	c.binary, c.suite, c.file = &report{root: c.checkout.root}, suite, ""
	c.binary.ranBy("cargo")
	if !unit {
		c.file = c.suite
	}
}

// sourceOf finds the package, which cargo does not print, in the list of sources that lies beside each binary.
// The crate's root is the first of them.
func (c *cargo) sourceOf(source, binary string) string {
	if binary == "" {
		return ""
	}
	projects := append([]string{"."}, slices.Sorted(maps.Keys(c.checkout.projects))...)
	for _, from := range projects {
		listed, _, _ := files.Head(files.Within(filepath.Join(c.checkout.root, from), binary+".d"), maxLineBytes) // it is in one of them
		_, sources, _ := strings.Cut(string(listed), ": ")
		ending := cmp.Or(source, ".rs")
		first, _, found := strings.Cut(sources, ending)
		if !found {
			continue
		}
		for _, workspace := range append([]string{from}, projects...) {
			name := inside(c.checkout.root, files.Within(filepath.Join(c.checkout.root, workspace), strings.ReplaceAll(first, `\ `, " ")+ending))
			if c.checkout.has(name) {
				c.workspace = workspace
				return name
			}
		}
	}
	// The hash at the end of a binary's name changes with its dependencies.
	return cmp.Or(source, strings.TrimRight(strings.TrimRight(path.Base(binary), "0123456789abcdef"), "-"))
}

func (c *cargo) ended(status Status) {
	if doc := cargoDocTest().FindStringSubmatch(c.pending); doc != nil {
		// The line is no part of the id, since any edit above would change it.
		file := path.Join(c.workspace, doc[1])
		c.binary.test(file, strings.TrimSpace(doc[2]+" (doc)"), inside(c.checkout.root, file), status)
	} else if c.pending != "" {
		c.binary.add(Test{ID: c.binary.id(c.suite, c.pending), Status: status, File: inside(c.checkout.root, c.file)})
	}
	c.pending = ""
}

func (c *cargo) end() {
	if c.binary != nil {
		c.all.addAll(c.binary.results())
	}
	c.binary, c.pending, c.quoting = nil, "", false
}

func (c *cargo) results() Results {
	c.end()
	return c.all.results()
}
