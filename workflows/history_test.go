//go:build ci

package workflows

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/storage/memory"
)

// heavyHistory is 300 commits that each rewrite 11 KB of noise, in a file that is then deleted.
const heavyHistory = `awk 'BEGIN { for (c = 1; c <= 300; c++) {
		print "commit refs/heads/main\ncommitter A <a@example.com> " c " +0000\ndata 0\nM 644 inline noise\ndata <<END"
		for (i = 0; i < 1000; i++) printf "%.8f\n", rand()
		print "END" } }' | git fast-import --quiet
	git tag old main; git push -q "$ORIGIN" old`

// downloads holds the replies in which the server has sent git objects.
type downloads struct {
	mu      sync.Mutex
	replies [][]byte
}

func (w *world) recordDownloads() *downloads {
	d := &downloads{}
	w.server.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
			next.ServeHTTP(out, r)
			return
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		d.mu.Lock()
		d.replies = append(d.replies, reply.Body.Bytes())
		d.mu.Unlock()
		maps.Copy(out.Header(), reply.Header())
		out.WriteHeader(reply.Code)
		_, _ = out.Write(reply.Body.Bytes())
	})
	return d
}

// take returns a pack for each download since the last call.
func (d *downloads) take(t *testing.T) (packs []*memory.Storage) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, reply := range d.replies {
		var pack bytes.Buffer
		for lines := pktline.NewScanner(bytes.NewReader(reply)); lines.Scan(); {
			if data, isPack := bytes.CutPrefix(lines.Bytes(), []byte{1}); isPack {
				pack.Write(data)
			}
		}
		if pack.Len() > 0 {
			packs = append(packs, memory.NewStorage())
			if err := packfile.UpdateObjectStorage(packs[len(packs)-1], &pack); err != nil {
				t.Fatal(err)
			}
		}
	}
	d.replies = nil
	return packs
}

func TestAdmitAndPublishFetchNoHistory(t *testing.T) {
	w := newWorld(t, heavyHistory)
	history, sent := strings.Fields(w.origin("rev-list", "--objects", "--no-object-names", "old")), w.recordDownloads()
	historySent := func(packs []*memory.Storage) (count int) {
		for _, pack := range packs {
			for name := range pack.Objects {
				if slices.Contains(history, name.String()) {
					count++
				}
			}
		}
		return count
	}
	needNoHistory := func(job string) {
		packs := sent.take(t)
		if count := historySent(packs); count > 0 {
			t.Errorf("%s got %d objects of the history", job, count)
		}
		for _, pack := range packs {
			if len(pack.Commits) != 1 {
				t.Errorf("%s got %d commits in one pack", job, len(pack.Commits))
			}
		}
	}
	leg := func(name, script string) {
		needNoHistory("admit, " + name)
		report := w.publish(w.store(w.work(script)))
		needNoHistory("publish, " + name)
		equal(t, w.origin("rev-parse", w.branch()), report.Delivery.Commit)
	}

	w.admit()
	leg("in the first leg", "echo x > x")
	w.next("writer", "resume ID")
	leg("in a follow-up", "echo y > y")
	w.sh(fmt.Sprintf(`git reset -q --hard; echo m > on-main; git add -A; git commit -qm main; git push -q "$ORIGIN" main
		git fetch -q "$ORIGIN" %[1]s; git checkout -q FETCH_HEAD; git merge -q main; git push -q "$ORIGIN" HEAD:%[1]s`, w.branch()))
	w.next("writer", "resume ID")
	leg("after a person's merge", "echo z > z")

	// A clone shows that history would be noticed.
	url := strings.Replace(w.server.URL, "://", "://token:"+w.job("contents=read").Token+"@", 1) + "/" + w.server.Repository
	w.command(t.TempDir(), "git", "clone", "-q", "--bare", url)
	equal(t, historySent(sent.take(t)), 900)
}
