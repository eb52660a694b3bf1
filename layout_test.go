package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/surehand-dev/surehand/"

// mayImport lists, for each top-level folder, the prefixes of our other packages that its code may use.
var mayImport = map[string][]string{
	"action":    {"workflows", "runner", "ledger", "internal/githubtest", "internal/modeltest"},
	"bot":       {"workflows", "runner/config", "runner/result", "runner/text", "runner/hosts", "runner/fault", "internal/githubtest", "internal/openapitest"},
	"workflows": {"runner/task", "runner/config", "runner/result", "runner/changeset", "runner/gitcli", "runner/text", "runner/hosts", "runner/fault", "ledger"},
	"runner":    {"ledger", "internal/modeltest"},
	"ledger":    {},
	"internal":  {},
	"examples":  {},
	"docs":      {},
}

// plainData are the runner's packages that the jobs with a write token use. They must not pull in the agent.
var plainData = []string{"runner/task", "runner/config", "runner/result", "runner/changeset", "runner/gitcli", "runner/text", "runner/hosts", "runner/fault", "runner/internal/secrets", "runner/internal/pathglob"}

func TestImportsGoOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		importer, inFolder := strings.CutPrefix(fields[0], module)
		if !inFolder {
			continue
		}
		folder, _, _ := strings.Cut(importer, "/")
		allowed := append([]string{folder}, mayImport[folder]...)
		if slices.Contains(plainData, importer) {
			allowed = plainData
		}
		for _, path := range fields[1:] {
			imported, ours := strings.CutPrefix(path, module)
			if ours && !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(imported+"/", prefix+"/") }) {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}

func TestTopLevelFolders(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if _, known := mayImport[entry.Name()]; entry.IsDir() && !known && !strings.HasPrefix(entry.Name(), ".") {
			t.Errorf("%s is not one of the top-level folders", entry.Name())
		}
	}
}

// jobs are the parts of workflows that only its front may use.
var jobs = []string{"admit", "publish", "relay", "setup", "laptop"}

func TestTheJobsOfWorkflowsDoNotImportEachOther(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./workflows/internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	partOf := func(path string) string {
		inner, _ := strings.CutPrefix(path, module+"workflows/internal/")
		part, _, _ := strings.Cut(inner, "/")
		return part
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		for _, path := range fields[1:] {
			if part := partOf(path); slices.Contains(jobs, part) && part != partOf(fields[0]) {
				t.Errorf("%s imports %s", fields[0], path)
			}
		}
	}
}
