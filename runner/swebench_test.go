package runner_test

import (
	"strings"
	"testing"
)

func TestSWEBenchRefusesBeforeAnythingIsSpent(t *testing.T) {
	w := newWorld(t, tree{"in.jsonl": `{"instance_id": "a__a-1", "base_commit": "` + strings.Repeat("a", 40) + `", "problem_statement": "Wrong."}`})
	w.play()
	for flags, want := range map[string]string{
		"--output out.json": ".jsonl", "--image HOST": "only in a container", "--instance b*": `matches "b*"`,
		"--jobs 0": "--jobs", "--first 0": "--first", "--budget 0": "--budget",
	} {
		e := w.start(strings.Fields("swebench in.jsonl --output out.jsonl " + flags)...).wait(2)
		contains(t, e.stderr.String(), want)
	}

	e := w.start("swebench", "in.jsonl", "--output", "out.jsonl").wait(1)

	contains(t, e.stderr.String(), "no container engine answers")
	lacks(t, e.stderr.String(), "--image host")
	equal(t, "the requests", len(w.model.Requests()), 0)
	equal(t, "the output's existence", w.exists("out.jsonl"), false)
}
