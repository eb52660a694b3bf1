package setup

import (
	"testing"

	"github.com/goccy/go-yaml"
)

func examined(t *testing.T, workflow string) *examination {
	t.Helper()
	var file workflowFile
	if err := yaml.Unmarshal([]byte(workflow), &file); err != nil {
		t.Fatal(err)
	}
	var e examination
	e.note(file)
	return &e
}

func TestDoctorSeesWhetherTheRunJobMayWriteTheCache(t *testing.T) {
	const steps = "steps: [{with: {step: run}}]"
	for text, want := range map[string]string{
		defaultWorkflow(placeholderAction):                                     foundFine,
		readFile(t, "testdata/first-release.yml"):                              foundRisk,
		"cache-mode: write\njobs: {a: {cache-mode: read, " + steps + "}}":      foundFine,
		"cache-mode: none\njobs: {a: {cache-mode: write-only, " + steps + "}}": foundRisk,
		"jobs: {a: {" + steps + "}, b: {cache-mode: none}}":                    foundRisk,
	} {
		equal(t, examined(t, text).cache()[0].State, want)
	}
}

func TestDoctorSeesWhetherPublishMaySetTheStatus(t *testing.T) {
	const steps = "steps: [{with: {step: publish}}]"
	for text, want := range map[string]bool{
		defaultWorkflow(placeholderAction):                                    true,
		readFile(t, "testdata/first-release.yml"):                             false,
		"permissions: write-all\njobs: {a: {" + steps + "}}":                  true,
		"permissions: write-all\njobs: {a: {permissions: {}, " + steps + "}}": false,
	} {
		equal(t, examined(t, text).setsStatus, want)
	}
}
