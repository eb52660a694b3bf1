package setup

import (
	"testing"

	"github.com/goccy/go-yaml"
)

func TestDoctorSeesWhetherPublishMaySetTheStatus(t *testing.T) {
	const steps = "steps: [{with: {step: publish}}]"
	for text, want := range map[string]bool{
		defaultWorkflow(placeholderAction):                                    true,
		readFile(t, "testdata/first-release.yml"):                             false,
		"permissions: write-all\njobs: {a: {" + steps + "}}":                  true,
		"permissions: write-all\njobs: {a: {permissions: {}, " + steps + "}}": false,
	} {
		var file workflowFile
		if err := yaml.Unmarshal([]byte(text), &file); err != nil {
			t.Fatal(err)
		}
		var e examination
		e.note(file)
		equal(t, e.setsStatus, want)
	}
}
