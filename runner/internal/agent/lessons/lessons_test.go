package lessons

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
)

var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, text string) *Book {
	t.Helper()
	b, err := Read([]byte(text))
	must(t, err)
	return b
}

func add(t *testing.T, b *Book, condition string) string {
	t.Helper()
	id, _, err := b.Add(condition, "take care", today)
	must(t, err)
	return id
}

func finished(task string, outcome result.Outcome, ids ...string) *result.Result {
	return &result.Result{Task: task, Outcome: outcome, Ended: result.Clean, Plan: &result.Plan{Lessons: ids}}
}

func vote(t *testing.T, b *Book, task string, outcome result.Outcome, id string) {
	t.Helper()
	_, err := b.Vote(finished(task, outcome, id, id), today)
	must(t, err)
}

func TestOrderRepeatsAndEncodingChangeNothing(t *testing.T) {
	b := read(t, "")
	id := add(t, b, "If a cache is slow,")
	vote(t, b, "t1", result.Pass, id)
	vote(t, b, "t2", result.Fail, id)
	must(t, b.Evict(id, "by hand", today))
	text := string(b.unsaved)
	text += strings.Replace(strings.Split(text, "\n")[2], `"fail"`, `"pass"`, 1) + "\n" // another branch's vote for t2
	backwards := strings.Split(text, "\n")
	slices.Reverse(backwards)
	want := []Lesson{{id, "a cache is slow", "take care", 1, 1, "2026-06-01", "by hand"}}
	for _, variant := range []string{text, text + text, strings.Join(backwards, "\n"), "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n\r\n")} {
		if got := read(t, variant); !slices.Equal(got.Lessons(), want) || got.Faults != nil {
			t.Errorf("%q: got %#v, %q", variant, got.Lessons(), got.Faults)
		}
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	const sound = `{"schema":"lessons/v1","op":"add","date":"2026-01-01","if":"cache","then":"wait"}`
	for want, line := range map[string]string{"not a record": "<<<<<<< ours", `"lessons/v2"`: `{"schema":"lessons/v2","op":1}`,
		"its date": strings.Replace(sound, "2026-01-01", "1/2/26", 1), "its op": strings.Replace(sound, "add", "edit", 1),
		"501 characters": strings.Replace(sound, "wait", strings.Repeat("é", 501), 1), "needs a task": strings.Replace(sound, "add", "vote", 1)} {
		b := read(t, "\n"+sound+"\n"+line)
		if len(b.Lessons()) != 1 || len(b.Faults) != 1 || !strings.Contains(b.Faults[0], want) || !strings.Contains(b.Faults[0], "jsonl:3 ") {
			t.Errorf("%s: got %q", want, b.Faults)
		}
	}
	if faults := read(t, strings.Repeat("x\n", 99)).Faults; len(faults) != maxFaults+1 {
		t.Errorf("got %q", faults)
	}
	if _, err := Read(make([]byte, MaxBytes+1)); err == nil {
		t.Error("a file over the limit was read")
	}
}

func TestOnlyAVerifiedOutcomeVotesAndOnlyOnce(t *testing.T) {
	b := read(t, "")
	id := add(t, b, "cache")
	vote(t, b, "voted", result.Pass, id)
	paused := finished("t", result.Fail, id)
	paused.Ended = result.Limit
	for want, outcome := range map[string]*result.Result{"already": finished("voted", result.Fail, id), "not checked": finished("t", result.NotChecked, id),
		"none of": finished("t", result.Pass, "other"), "not finished": paused, "no usable id": finished("", result.Pass, id)} {
		if _, err := b.Vote(outcome, today); err == nil || !strings.Contains(err.Error(), want) || b.Votes() != 1 {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestUnfit(t *testing.T) {
	for lesson, want := range map[Lesson]string{{Harmful: 2, Fresh: "2026-03-03"}: "", {Fresh: "2026-03-02"}: "stale", {Evicted: "x"}: "",
		{Harmful: 3, Helpful: 3, Fresh: "2026-06-01"}: "", {Harmful: 3, Helpful: 2, Fresh: "2026-06-01"}: "harmful"} {
		if got, _ := lesson.Unfit(today, 90); got != want {
			t.Errorf("%#v: got %q", lesson, got)
		}
	}
}

func TestRelevant(t *testing.T) {
	b := read(t, "")
	for i := range 9 {
		add(t, b, fmt.Sprint("the API of service", i))
	}
	query, liked, gone, chinese := add(t, b, "you change cached queries"), add(t, b, "the API of billing"), add(t, b, "a query"), add(t, b, "修改数据库")
	vote(t, b, "t", result.Pass, liked)
	must(t, b.Evict(gone, "by hand", today))
	if _, ids := Advice(b.Relevant("Caching a QUERY breaks the API.")); len(ids) != maxInPlan || ids[0] != query || ids[1] != liked || slices.Contains(ids, gone) {
		t.Errorf("got %v", b.Relevant("Caching a QUERY breaks the API."))
	}
	if _, ids := Advice(b.Relevant("Change the 数据库 if you can.")); !slices.Equal(ids, []string{chinese}) {
		t.Errorf("got %v", ids)
	}
	if _, _, err := b.Add("A Query", "Take care.", today); err == nil {
		t.Error("an evicted lesson came back")
	}
}

func TestEndingsDoNotCount(t *testing.T) {
	if got, want := keywords("logging dropped calling running"), keywords("logs drop call run"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func checkout(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

func addAndSave(t *testing.T, dir, condition string) {
	t.Helper()
	b, err := Open(dir)
	must(t, err)
	add(t, b, condition)
	must(t, b.Save(dir))
}

func TestTwoBranchesMergeInGit(t *testing.T) {
	dir := checkout(t)
	git := func(script string) {
		t.Helper()
		command := exec.Command("sh", "-ec", script)
		command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}
	addAndSave(t, dir, "base")
	git("git init -qb main; git config user.name test; git config user.email test@example.com; git add .; git commit -qm base; git branch other")
	addAndSave(t, dir, "ours")
	git("git commit -qam ours; git switch -q other")
	addAndSave(t, dir, "theirs")
	git("git commit -qam theirs; git merge -m both main")
	if b, err := Open(dir); err != nil || len(b.Lessons()) != 3 || b.Faults != nil {
		t.Errorf("got %+v, %v", b, err)
	}
}

func TestSaveKeepsLineEndingsAndFollowsNoLink(t *testing.T) {
	dir := checkout(t)
	file := filepath.Join(dir, changeset.LessonsPath)
	must(t, os.Mkdir(filepath.Dir(file), 0o777))
	must(t, os.WriteFile(file, []byte("a\r\nb"), 0o666))
	addAndSave(t, dir, "cache")
	if data, _ := os.ReadFile(file); !strings.HasPrefix(string(data), "a\r\nb\r\n{") || !strings.HasSuffix(string(data), "}\r\n") {
		t.Errorf("got %q", data)
	}
	linked := checkout(t)
	must(t, os.Symlink(filepath.Dir(file), filepath.Join(linked, ".surehand")))
	if _, err := Open(linked); err == nil {
		t.Error("a link was followed")
	}
}

func TestAccentsHaveOneForm(t *testing.T) {
	b := read(t, "")
	if add(t, b, "caf\u00e9") != add(t, b, "cafe\u0301") || len(b.Relevant("cafe\u0301")) != 1 {
		t.Errorf("got %#v", b.Lessons())
	}
}
