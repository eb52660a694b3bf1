package verify

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/leg/state"
	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
)

func TestAStoredBaselineIsNotRunAgain(t *testing.T) {
	stored, err := os.ReadFile("testdata/formats/v1/baseline.json")
	if err != nil {
		t.Fatal(err)
	}
	var note journal.Note
	if err := json.Unmarshal(stored, &note); err != nil {
		t.Fatal(err)
	}
	c := Checker{Setup: &Setup{}, Shared: &state.Shared{Config: config.Config{Accept: config.AcceptOne("go test ./...")},
		Journal: &journal.Journal{State: &journal.State{Baseline: note.Baseline, BaselineTests: *note.BaselineTests}}}}

	run, err := c.baselineOf(t.Context(), note.BaselineTests.Base)

	want := testrun.Results{Runners: []string{"go test"}, Unbuilt: []string{"example.com/m/b"},
		Tests: []testrun.Test{{ID: "example.com/m::TestA", Status: testrun.Passed}, {ID: "example.com/m::TestB", Status: testrun.Failed}}}
	if err != nil || !reflect.DeepEqual(run.Results, want) {
		t.Errorf("got %+v, %v", run.Results, err)
	}
}
