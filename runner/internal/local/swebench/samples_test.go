package swebench

import (
	"strings"
	"testing"
)

func TestPredictionsOfTheFirstReleaseOpen(t *testing.T) {
	all, err := openPredictions("testdata/formats/v1/predictions.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	if p := all.get("example__project-1"); !p.Finished || p.Task != "3f9a0c11d2" || p.Tokens != 4200 || !strings.HasSuffix(p.Patch, "+42\n") {
		t.Errorf("got %+v", p)
	}
}
