package checkpoints

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/surehand-dev/surehand/action/internal/artifact"
	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/internal/openapitest"
	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows"
)

// job is a run job that stores checkpoints, with readers in its own run and in another.
type job struct {
	*testing.T
	*githubtest.Server
	*Writer
	own, other Reader
	dir        string
	state      runner.Checkpoint
	// secrets are those of a later job.
	secrets []string
}

func newJob(t *testing.T) *job {
	t.Parallel()
	server, err := githubtest.NewServer(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	openapitest.Check(t, server)
	run := server.StartRun()
	service, err := artifact.New(run.ResultsURL, run.RuntimeToken)
	if err != nil {
		t.Fatal(err)
	}
	j := &job{T: t, Server: server, dir: t.TempDir(), Writer: NewWriter(service, workflows.Place{Task: "0123456789", RunID: run.ID, Attempt: 1})}
	j.own = Reader{Service: func() (*artifact.Client, error) { return service, nil }, Run: workflows.Run{
		APIURL: server.APIURL, ServerURL: server.URL, Repository: server.Repository, ID: run.ID, Attempt: 1, Token: server.Token(map[string]string{"actions": "read"}),
	}}
	j.other.Run = j.own.Run
	j.other.Run.ID = server.StartRun().ID
	return j
}

// step adds an entry and a save of this size, and stores the checkpoint.
func (j *job) step(size int) error {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, len(j.state.Entries)))).Read(content)
	path := filepath.Join(j.dir, fmt.Sprintf("%x", sha256.Sum256(content)))
	j.must(os.WriteFile(path, content, 0o600))
	j.state.Entries = append(j.state.Entries, ledger.Entry{Kind: "note", Data: fmt.Appendf(nil, `{"<n>":%d}`, len(j.state.Entries))})
	j.state.Saves = append(j.state.Saves, path)
	return j.Keep(j.Context(), j.state)
}

func (j *job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j *job) wantRestored(reader Reader) {
	j.Helper()
	got, _, err := reader.Restore(j.Context(), j.at, j.TempDir(), j.secrets)
	j.must(err)
	if !reflect.DeepEqual(got.Entries, j.state.Entries) || len(got.Saves) != len(j.state.Saves) {
		j.Fatalf("got %d entries and %d saves", len(got.Entries), len(got.Saves))
	}
	for i, path := range got.Saves {
		if content, _ := os.ReadFile(path); fmt.Sprintf("%x", sha256.Sum256(content)) != filepath.Base(j.state.Saves[i]) {
			j.Errorf("save %d differs", i)
		}
	}
}

func TestDeltasStaySmallAndTheLastIsWhole(t *testing.T) {
	j := newJob(t)
	j.must(errors.Join(j.step(memoryBytes+1), j.step(100), j.step(100)))
	if size := len(j.Artifacts(j.at.RunID)[2].Zip); size > 2000 {
		t.Errorf("a delta has %d bytes", size)
	}
	j.wantRestored(j.own)
	j.wantRestored(j.other)

	change := &changeset.Set{Entries: []changeset.Entry{{Path: "a", Mode: changeset.Regular, Data: []byte("a")}}}
	j.must(j.Finish(t.Context(), &runner.Work{Change: change, Result: &result.Result{Outcome: result.NotChecked, Ended: result.Clean}}, false))
	for number := 1; number <= 3; number++ {
		j.DeleteArtifacts(j.at.RunID, name(j.at.Task, 1, number))
	}
	j.wantRestored(j.other)
	if work := j.own.Receive(t.Context(), j.at.Task); work.Err != nil || work.Unfinished || !reflect.DeepEqual(work.Change, change) {
		t.Errorf("received %+v", work)
	}
}

func TestALongLegPausesWithinTheLimits(t *testing.T) {
	j := newJob(t)
	for len(j.Pause()) == 0 {
		j.must(j.step(10))
	}
	var downloads atomic.Int32
	j.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/zip") {
			downloads.Add(1)
		}
		next.ServeHTTP(w, r)
	})
	j.wantRestored(j.other)
	if count := len(j.Artifacts(j.at.RunID)); count != 470 || downloads.Load() > maxDeltas+1 {
		t.Errorf("%d artifacts, %d downloads", count, downloads.Load())
	}
}

func TestTheChainSurvivesFaults(t *testing.T) {
	j := newJob(t)
	var failing atomic.Pointer[string]
	j.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		fault := failing.Load()
		switch {
		case fault == nil:
		case *fault == "refused" && strings.HasSuffix(r.URL.Path, "CreateArtifact"):
			w.WriteHeader(http.StatusForbidden)
			return
		case *fault == "lost" && strings.HasSuffix(r.URL.Path, "CreateArtifact"),
			*fault == "cut" && r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/blobs/"):
			failing.Store(nil)
			whole := httptest.NewRecorder()
			next.ServeHTTP(whole, r)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
	j.must(j.step(100))
	if failing.Store(new("refused")); j.step(100) == nil {
		t.Fatal("a refused upload counted as stored")
	}
	failing.Store(new("lost"))
	j.must(j.step(100))
	failing.Store(new("cut"))
	j.wantRestored(j.other)

	j.state.Saves = nil // the runner has replaced its saves
	j.must(j.step(100))
	j.wantRestored(j.other)
}

func TestUnpinnedDamageIsFound(t *testing.T) {
	inManifest := func(old, changed string) func(string, []byte) []byte {
		return func(_ string, content []byte) []byte { return bytes.Replace(content, []byte(old), []byte(changed), 1) }
	}
	for label, test := range map[string]struct {
		edit func(name string, content []byte) []byte
		want string
	}{
		"an entry":      {inManifest(`"<n>":1`, `"<n>":2`), "does not match its hash"},
		"another task":  {inManifest("0123456789", "9876543210"), "another checkpoint's"},
		"a loop":        {inManifest(`{"number":1`, `{"number":2`), "does not name an earlier"},
		"a save's path": {inManifest(`"saves":["`, `"saves":["../`), "lacks a part"},
		"no JSON":       {inManifest(`{"schema"`, `x`), "invalid character"},
		"past a limit":  {inManifest(`{"schema"`, strings.Repeat(" ", maxManifestBytes)+`{"schema"`), "past the limit of 40 MiB"},
		"newer":         {inManifest("checkpoint/v1", "checkpoint/v3"), "use one version"},
	} {
		t.Run(label, func(t *testing.T) {
			j := newJob(t)
			j.must(errors.Join(j.step(100), j.step(100)))
			tip := j.Artifacts(j.at.RunID)[1]
			archive, err := zip.NewReader(bytes.NewReader(tip.Zip), int64(len(tip.Zip)))
			j.must(err)
			var edited bytes.Buffer
			writer := zip.NewWriter(&edited)
			for _, file := range archive.File {
				content, _ := fs.ReadFile(archive, file.Name)
				member, _ := writer.Create(file.Name)
				_, _ = member.Write(test.edit(file.Name, content))
			}
			j.must(writer.Close())
			j.PutArtifact(j.at.RunID, tip.Name, edited.Bytes())
			_, _, err = j.other.Restore(t.Context(), j.at, t.TempDir(), nil)
			if !strings.Contains(fmt.Sprint(err), test.want) || errors.Is(err, workflows.ErrDamaged) == (label == "newer") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestExpiryBetweenListAndDownload(t *testing.T) {
	j := newJob(t)
	j.must(j.step(100))
	j.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/zip") {
			j.ExpireArtifacts(j.at.RunID)
		}
		next.ServeHTTP(w, r)
	})
	if err := j.other.Inspect(t.Context(), j.at).Err; !errors.Is(err, workflows.ErrExpired) {
		t.Errorf("got %v", err)
	}
}
