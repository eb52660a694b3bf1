package workflows

import (
	"net/http"
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

const (
	withATest = "echo 'x = 1' > code.py; echo 'assert x == 1' > test_code.py"
	newCode   = "echo 'x = 2' > code.py"
	newTest   = "echo 'assert x == 2' > test_new.py"
)

// ranOn is a run of the check on the base and what script does to it. It leaves the clone at the base.
func (w *world) ranOn(script string, exitCode int) *result.Check {
	w.Helper()
	return &result.Check{Command: accept, ExitCode: exitCode, Tree: w.sh(script + "; git add -A; git write-tree; git reset -q --hard")}
}

func (w *world) status(commit string) githubtest.Status { return w.server.StatusOf(commit, "surehand") }

func TestEvidenceCountsOnlyOnItsOwnTrees(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(*result.Claimed)
		want  result.Proof
	}{
		"honest":                     {func(*result.Claimed) {}, result.Proven},
		"old code is another tree":   {func(r *result.Claimed) { r.Evidence.OldCode.Tree = r.Baseline.Tree }, result.TestsChanged},
		"old code, another command":  {func(r *result.Claimed) { r.Evidence.OldCode.Command = "false" }, result.TestsChanged},
		"old tests are another tree": {func(r *result.Claimed) { r.Evidence.OldTests.Tree = r.Check.Tree }, result.TestsChanged},
		"the base is another tree":   {func(r *result.Claimed) { r.Baseline = r.Evidence.OldCode }, result.TestsChanged},
		"no evidence":                {func(r *result.Claimed) { r.Evidence = nil }, result.TestsChanged},
		"old tests fail":             {func(r *result.Claimed) { r.Evidence.OldTests.ExitCode = 1 }, result.TestsChanged},
		"old code passes":            {func(r *result.Claimed) { r.Evidence.OldCode.ExitCode = 0 }, result.Unproven},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withATest)
			const tests = newTest + "; echo 'assert x' > test_code.py"
			evidence := &result.Evidence{OldTests: w.ranOn(newCode, 0), OldCode: w.ranOn(tests, 1), Edits: []result.TestEdit{{Path: "forged"}}}
			work := w.work(newCode + "; " + tests)
			work.Result.Proof, work.Result.Tests, work.Result.Evidence = result.Proven, &result.Tests{Fixed: []string{"test_new"}}, evidence
			c.spoil(work.Result)
			report := w.publish(work)
			passes := c.want != result.TestsChanged
			equal(t, report.Proof, c.want)
			equal(t, report.Outcome == result.Pass, passes)
			equal(t, w.delivered(report, work.Result.Check.Tree).Draft, !passes)
			equal(t, w.status(report.Delivery.Commit).State == "success", passes)
			equal(t, len(report.Evidence.Edits), 1)
			contains(t, report.Evidence.Edits[0].Diff, "-assert x == 1")
		})
	}
}

func TestARunThatNoTestCallsForProvesNothing(t *testing.T) {
	w := newWorld(t, withATest)
	failed := w.ranOn(newTest, 1)
	work := w.work(newCode)
	work.Result.Evidence = &result.Evidence{OldCode: failed, ByExitCode: true}
	report := w.publish(work)
	equal(t, report.Proof, result.TestsChanged)
	equal(t, report.Evidence.OldCode, nil)
}

func TestALaterLegIsJudgedWithAllOfThePullRequest(t *testing.T) {
	w := newWorld(t, withATest)
	base := w.admit().Base
	w.publish(w.store(w.work(newCode + "; echo pass > test_code.py")))
	w.sh(`git reset -q --hard; git pull -q "$ORIGIN" ` + w.branch() + `; echo a > a.md; git add -A; git commit -qm a; git push -q "$ORIGIN" HEAD:` + w.branch())
	order := w.next("writer", "resume ID")
	equal(t, order.Fork == base && order.Base != base, true)
	work := w.store(w.work("echo b > b.md"))
	work.Result.Baseline.Tree = w.origin("rev-parse", order.Base+"^{tree}")
	report := w.publish(work)
	equal(t, report.Proof, result.TestsChanged)
	contains(t, w.status(report.Delivery.Commit).Description, "TESTS CHANGED")
}

func TestTheStatusIsOptional(t *testing.T) {
	w := newWorld(t, "")
	work := w.work("echo x > x")
	report := w.publishAs(w.job("contents=write", "pull-requests=write"), work)
	equal(t, report.OK() && len(report.Notes) == 0, true)
	equal(t, w.status(report.Delivery.Commit).State, "")

	w.fault("POST", "/statuses/"+report.Delivery.Commit, 1, reply(http.StatusUnprocessableEntity, "{}"))
	contains(t, strings.Join(w.publish(work).Notes, " "), "commit status could not be set")
	w.publish(work)
	status := w.status(report.Delivery.Commit)
	equal(t, status.State+" "+status.TargetURL, "success "+report.Delivery.RunURL)
}

func TestAVerificationSetsTheStatusOnlyUnderTheDefaultBranchsSettings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ branch, want string }{
		"code":                  {newCode, "success"},
		"a test with no run":    {"echo pass > test_code.py", "failure"},
		"its own variable":      {"echo 'env: {SKIP: all}' >> .github/surehand.yml", ""},
		"another key":           {"echo 'protect: [golden]' >> .github/surehand.yml", "success"},
		"what detection learns": {`echo '{"image": "example.com/lenient"}' > .devcontainer.json`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withATest+"; mkdir .github; echo 'accept: "+accept+"' > "+config.Path)
			base := w.ranOn(":", 0)
			head := w.sh(c.branch + `; git add -A; git commit -qm branch; git push -q "$ORIGIN" HEAD:refs/heads/feature; git rev-parse HEAD`)
			opened, err := w.server.OpenPull("author", "feature", "main", "A feature", "")
			if err != nil {
				t.Fatal(err)
			}
			w.admitComment(opened.Number, "/surehand verify")
			run := w.job("contents=write", "pull-requests=write", "statuses=write")
			w.publishAs(run, Work{Result: &result.Claimed{Ended: result.Clean, Baseline: base, Check: w.ranOn(":", 0)}})
			equal(t, w.status(head).State, c.want)
		})
	}
}

func (w *world) admitComment(number int, body string) {
	w.Helper()
	event := w.server.AddComment(number, "writer", body)
	w.runID = w.server.StartRunFor(event).ID
	var err error
	w.order, err = Admit(w.Context(), w.job("contents=write", "actions=read", "pull-requests=write"), Request{EventName: event.Name, Event: event.Payload})
	if err != nil {
		w.Fatal(err)
	}
}
