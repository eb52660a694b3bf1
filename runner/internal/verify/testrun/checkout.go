package testrun

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxEntries     = 2_000_000
	maxReportBytes = 1 << 30
	maxScriptBytes = 256 << 10
)

// checkout is what was there before the command ran.
type checkout struct {
	root string
	// kinds are the extensions of its files.
	kinds map[string]bool
	// reports are the files that could pass for reports, by name and size.
	reports map[likeness][]oldReport
	// projects are the folders that have a manifest, and scripts the files that may start a runner.
	projects map[string]bool
	scripts  []string
	tooLarge bool
}

type likeness struct {
	name string
	size int64
}

type oldReport struct {
	path    string
	written int64
}

var (
	manifests = []string{"Cargo.toml", "package.json", "pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "go.mod", "composer.json", "Gemfile"}
	// outputs are where Maven, cargo and Gradle build.
	outputs  = []string{"target", "build"}
	isScript = text.Pattern(`(?i)(^|/)((gnu)?makefile|\.?justfile|taskfile\.ya?ml|package\.json|pyproject\.toml|tox\.ini|\.env[^/]*|[^/]*\.(mk|sh|bash)|(bin|scripts?|tools)/[^./]+)$`)
)

func survey(root string) *checkout {
	c := &checkout{root: files.Resolve(root), kinds: map[string]bool{}, reports: map[likeness][]oldReport{}, projects: map[string]bool{}}
	c.walk(func(name string, entry fs.DirEntry) {
		c.kinds[path.Ext(name)] = true
		if slices.Contains(manifests, entry.Name()) {
			c.projects[path.Dir(name)] = true
		}
		if isScript().MatchString(name[strings.LastIndexByte(path.Dir(name), '/')+1:]) {
			c.scripts = append(c.scripts, name)
		}
		if info := reportInfo(entry); info != nil {
			key := likeness{info.Name(), info.Size()}
			c.reports[key] = append(c.reports[key], oldReport{name, info.ModTime().UnixNano()})
		}
	})
	return c
}

// walk visits the files but for dependencies. It follows a link only to a build's folder, which may be lent from elsewhere.
func (c *checkout) walk(visit func(name string, entry fs.DirEntry)) {
	seen := 0
	var into func(dir string, linked bool)
	into = func(dir string, linked bool) {
		entries, _ := os.ReadDir(filepath.Join(c.root, dir)) // what cannot be read has no report for us
		seen += len(entries)
		if seen > maxEntries {
			c.tooLarge = true
			return
		}
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name()); {
			case slices.Contains([]string{".git", "node_modules", "site-packages"}, entry.Name()):
			case entry.IsDir():
				into(name, linked)
			case entry.Type().IsRegular():
				visit(name, entry)
			case !linked && slices.Contains(outputs, entry.Name()) && !files.Inside(c.root, files.Resolve(filepath.Join(c.root, name))):
				into(name, true)
			}
		}
	}
	into(".", false)
}

func reportInfo(entry fs.DirEntry) fs.FileInfo {
	if kind := strings.ToLower(path.Ext(entry.Name())); kind != ".xml" && kind != ".tap" {
		return nil
	}
	info, _ := entry.Info() // nil for a file that has gone
	return info
}

// newReports are those that the command wrote.
func (c *checkout) newReports() iter.Seq[*report] {
	var names []string
	c.walk(func(name string, entry fs.DirEntry) {
		if info := reportInfo(entry); info != nil && !c.had(name, info) {
			names = append(names, name)
		}
	})
	return func(yield func(*report) bool) {
		for _, name := range names {
			parse := func(from io.Reader) *report { return parseJUnit(from, c, c.projectOf(name)) }
			if strings.EqualFold(path.Ext(name), ".tap") {
				parse = func(from io.Reader) *report { return parseTAP(from, c.root, c.projectOf(name)) }
			}
			if !yield(readReport(filepath.Join(c.root, name), parse)) {
				return
			}
		}
	}
}

// had includes a copy of an old file, since builds copy their tests' fixtures.
func (c *checkout) had(name string, info fs.FileInfo) bool {
	return slices.ContainsFunc(c.reports[likeness{info.Name(), info.Size()}], func(old oldReport) bool {
		if old.path == name {
			return old.written == info.ModTime().UnixNano()
		}
		now, err := os.Stat(filepath.Join(c.root, old.path))
		return err == nil && now.ModTime().UnixNano() == old.written && c.digest(old.path) == c.digest(name)
	})
}

func (c *checkout) digest(name string) string {
	sum := sha256.New()
	if file, err := openFile(filepath.Join(c.root, name)); err == nil {
		defer file.Close()
		_, _ = io.CopyN(sum, file, maxReportBytes) // ends early for any smaller file
	}
	return string(sum.Sum(nil))
}

// projectOf is the folder of the package that a report is about. It is "" for the root.
func (c *checkout) projectOf(name string) string {
	folders := strings.Split(path.Dir(name), "/")
	for depth := len(folders); depth > 0; depth-- {
		dir := path.Join(folders[:depth]...)
		built := depth < len(folders) && slices.Contains(outputs, folders[depth])
		if dir != "." && (c.projects[dir] || built) {
			return dir
		}
	}
	return ""
}

// mentions reports whether a script whose name starts with prefix has the word.
func (c *checkout) mentions(prefix, word string) bool {
	return slices.ContainsFunc(c.scripts, func(name string) bool {
		if !strings.HasPrefix(path.Base(name), prefix) {
			return false
		}
		content, _, _ := files.Head(filepath.Join(c.root, name), maxScriptBytes) // what cannot be read cannot be run
		return strings.Contains(string(content), word)
	})
}

// openFile does not wait for a named pipe.
func openFile(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func readReport(name string, parse func(io.Reader) *report) *report {
	file, err := openFile(name)
	if err != nil {
		return &report{tally: tally{incomplete: true}}
	}
	defer file.Close()
	bounded := &io.LimitedReader{R: file, N: maxReportBytes}
	r := parse(bounded)
	r.incomplete = r.incomplete || bounded.N == 0
	return r
}

func (c *checkout) has(name string) bool {
	info, err := os.Stat(filepath.Join(c.root, name))
	return err == nil && info.Mode().IsRegular()
}
