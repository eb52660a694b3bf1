package testrun

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// recordsDir has a file for each run of a hooked runner, so that a second run cannot overwrite the first.
const recordsDir = "records"

// record is a line of such a file. One with no Name that is Unbuilt stands for its whole suite.
type record struct {
	Runner string `json:"runner"`
	// Path is the absolute path of the suite's file or folder. Go gives its Package instead.
	Path    string `json:"path,omitempty"`
	Package string `json:"package,omitempty"`
	Name    string `json:"name,omitempty"`
	Status  Status `json:"status,omitempty"`
	// Titled means that two tests can share the name. Otherwise a second record is another word on the same test.
	Titled bool `json:"titled,omitempty"`
}

func readRecords(dir, root string) (all tally) {
	entries, err := os.ReadDir(dir)
	all.incomplete = err != nil
	for _, entry := range entries {
		all.addAll(readReport(filepath.Join(dir, entry.Name()), func(from io.Reader) *report { return parseRecords(from, root) }).results())
	}
	return all
}

func parseRecords(from io.Reader, root string) *report {
	r := &report{root: root}
	err := eachLine(from, func(line string) {
		var said record
		if line != "" && json.Unmarshal([]byte(line), &said) != nil {
			r.incomplete = true
			return
		}
		r.ranBy(said.Runner)
		file := inside(root, said.Path)
		switch suite := said.Package + file; {
		case said.Name == "" && said.Status == Unbuilt:
			r.didNotBuild(suite)
		case said.Titled:
			r.test(suite, said.Name, file, said.Status)
		default:
			r.add(Test{ID: r.id(suite, said.Name), Status: said.Status, File: file})
		}
	})
	r.incomplete = r.incomplete || err != nil
	return r
}

// inside gives a path from the root, or "" for one that is elsewhere.
func inside(root, path string) string {
	if path == root {
		return "."
	}
	if relative := strings.TrimPrefix(path, root+"/"); filepath.IsLocal(relative) {
		return filepath.Clean(relative)
	}
	return ""
}
