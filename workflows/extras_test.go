//go:build ci

package workflows

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/surehand-dev/surehand/internal/githubtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/git/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/repo"
)

var everything = config.Config{History: config.FullHistory, Submodules: new(true), LFS: new(true)}

// commit pushes what script leaves in the clone to main.
func (w *world) commit(script string) string {
	w.Helper()
	return w.sh(script + "\ngit commit -qm more --allow-empty; git push -q --tags \"$ORIGIN\" main; git rev-parse HEAD")
}

// library makes another repository on server, with what script adds, and returns its commit.
func (w *world) library(server *githubtest.Server, name string, public bool, script func(gitDir string) string) string {
	w.Helper()
	gitDir, err := server.AddRepository(name, public)
	if err != nil {
		w.Fatal(err)
	}
	return strings.TrimSpace(w.command(w.TempDir(), "sh", "-ec", "git init -q -b main; git commit -qm first --allow-empty; git tag v2; echo "+name+" > name; git add name\n"+
		script(gitDir)+"\ngit commit -qm second; git push -q --tags "+gitDir+" main; git rev-parse HEAD"))
}

func plainLibrary(string) string { return "" }

func submodule(path, url, commit string) string {
	return fmt.Sprintf(`git config -f .gitmodules submodule.%[1]s.path %[1]s; git config -f .gitmodules submodule.%[1]s.url %[2]s
		git add .gitmodules; git update-index --add --cacheinfo 160000,%[3]s,%[1]s`+"\n", path, url, commit)
}

func lfsFile(path, pointer string) string {
	return fmt.Sprintf("echo '*.bin filter=lfs' > .gitattributes; printf '%s' > %s; git add .gitattributes %[2]s\n", pointer, path)
}

// fetched returns the notes on the tip of main, and makes its checkout the world's clone.
func (w *world) fetched(settings config.Config, trusted ...string) string {
	w.Helper()
	base := Base{Run: w.job("contents=read"), Dir: w.TempDir(), Commit: w.origin("rev-parse", "main")}
	base.Trusted = append(trusted, base.Commit)[0]
	if err := Fetch(w.Context(), base.Run, base.Commit, base.Dir, ""); err != nil {
		w.Fatal(err)
	}
	notes, err := base.Add(w.Context(), settings)
	if err != nil {
		w.Fatal(err)
	}
	_ = filepath.WalkDir(base.Dir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), base.Run.Token) {
			w.Errorf("%s holds the token", path)
		}
		return nil
	})
	w.clone = base.Dir
	w.sh("git reset -q --hard; git fsck --strict")
	return strings.Join(notes, "\n")
}

func TestHistoryComesWithTheTagsBehindTheBase(t *testing.T) {
	w := newWorld(t, "")
	w.commit("git tag -am one v1.0; git commit -qm two --allow-empty; git tag light/weight; git tag -am aside v9 $(git commit-tree -m aside HEAD^{tree})")
	equal(t, w.fetched(config.Config{})+w.sh("git rev-list --count HEAD; git tag"), "1")
	equal(t, w.fetched(everything), "")
	equal(t, w.sh("git rev-list --count HEAD; git tag; git describe --abbrev=0; git rev-parse --is-shallow-repository"), "3\nlight/weight\nv1.0\nv1.0\nfalse")
}

func TestADownloadPastItsLimitIsRefusedAtOnce(t *testing.T) {
	w := newWorld(t, "head -c 2000000 /dev/urandom > large")
	run := w.job("contents=read")
	remote, err := gitremote.New(run.RepositoryURL(), run.Token)
	if err != nil {
		t.Fatal(err)
	}
	remote.MaxPackBytes, w.clone = 1<<20, t.TempDir()
	store := repo.DiskStore(w.clone)
	defer store.Close()
	refused(t, remote.FetchWithTags(t.Context(), plumbing.NewHash(w.origin("rev-parse", "main")), store), "larger than the limit of 1 MiB")
	equal(t, w.sh("find . -type f"), "")
}

func TestSubmodulesAndLFSFilesNeedNoCheckoutStep(t *testing.T) {
	w := newWorld(t, "")
	inner := w.library(w.server, "others/inner", true, func(gitDir string) string { return lfsFile("in.bin", w.server.AddLFS(gitDir, "inner file\n")) })
	lib := w.library(w.server, "example/lib", true, func(string) string { return submodule("deep/inner", "git@127.0.0.1:others/inner", inner) })
	script := submodule("vendor/lib", "../lib.git", lib)
	for i := range 120 { // more than one batch
		script += fmt.Sprintf("printf '%s' > %d.bin\n", w.server.AddLFS(w.server.GitDir, fmt.Sprintln("file", i)), i)
	}
	w.commit(script + "cp 0.bin same.bin; git add *.bin\n" + lfsFile("top.bin", w.server.AddLFS(w.server.GitDir, "top file\n")))
	w.fault("POST", "objects/batch", 1, func(out http.ResponseWriter, _ *http.Request, _ http.Handler) { out.WriteHeader(http.StatusBadGateway) })

	equal(t, w.fetched(everything), "")

	equal(t, w.sh("git status --short --ignore-submodules=none; cat vendor/lib/name vendor/lib/deep/inner/name"), "example/lib\nothers/inner")
	equal(t, w.sh("git -C vendor/lib describe --tags --abbrev=0; cat vendor/lib/deep/inner/.git/lfs/objects/*/*/*"), "v2\ninner file")
	equal(t, w.sh("cat .git/lfs/objects/*/*/* | sort -u | wc -l"), "121")
	equal(t, w.fetched(config.Config{Submodules: new(true)})+w.sh("git -C vendor/lib rev-list --count HEAD; find . -name lfs"), "1")
}

func TestWhatCannotBeFetchedIsNamedWithItsFix(t *testing.T) {
	w := newWorld(t, "")
	private, public := w.library(w.server, "example/secret", false, plainLibrary), w.library(w.server, "example/open", true, plainLibrary)
	w.commit(submodule("secret", "../secret", private) + submodule("ahead", "../open", strings.Repeat("1", 40)) + submodule("disk", "/etc", public) +
		submodule("open", w.server.URL+"/example/open", public) + lfsFile("lost.bin", w.server.AddLFS("another", "never pushed")))

	notes := w.fetched(everything)

	contains(t, notes, `"secret" is empty: `+w.server.URL+"/example/secret.git is private", "a token that can read it", "has no commit 111111111111. Push",
		`"disk" is empty: .gitmodules gives it no address`, `"lost.bin" is only a pointer`, "git lfs push --all")
	equal(t, w.sh("cat open/name; find secret ahead disk -mindepth 1; git status --short"), "example/open")
}

func TestAFileThatIsNotThePointersIsNotKept(t *testing.T) {
	w := newWorld(t, "")
	pointer := w.server.AddLFS(w.server.GitDir, "right")
	w.commit(lfsFile("a.bin", pointer) + lfsFile("huge.bin", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize %d\n", 1, 6<<30)))
	w.server.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/batch"):
			fmt.Fprintf(out, `{"objects": [{"oid": %q, "actions": {"download": {"href": "%s/file"}}}]}`, strings.Fields(pointer)[3][len("sha256:"):], w.server.URL)
		case r.URL.Path == "/file":
			fmt.Fprint(out, "wrong")
		default:
			next.ServeHTTP(out, r)
		}
	})
	contains(t, w.fetched(everything), `2 Git LFS files are only pointers, such as "a.bin": the server sent another file`)
	equal(t, w.sh("find .git/lfs -type f"), "")
}

func TestTheTokenReachesNoOtherServer(t *testing.T) {
	w := newWorld(t, "")
	other, err := githubtest.NewServer(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	var requests atomic.Int32
	other.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		requests.Add(1)
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got a credential", r.URL.Path)
		}
		next.ServeHTTP(out, r)
	})
	lib := w.library(other, "others/lib", true, plainLibrary)
	w.commit(submodule("lib", other.URL+"/others/lib.git", lib))

	contains(t, w.fetched(everything), "has no public address", "network.read")
	equal(t, requests.Load(), 0)

	allowed := everything
	allowed.Network.Read = []string{strings.TrimPrefix(other.URL, "http://")}
	equal(t, w.fetched(allowed)+w.sh("cat lib/name"), "others/lib")

	w.sh(`git fetch -q "$ORIGIN" main; git checkout -qb main`)
	w.commit(submodule("moved", "../moved.git", lib))
	w.server.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if rest, moved := strings.CutPrefix(r.URL.RequestURI(), "/example/moved.git"); moved {
			http.Redirect(out, r, other.URL+"/others/lib.git"+rest, http.StatusMovedPermanently)
			return
		}
		next.ServeHTTP(out, r)
	})
	equal(t, w.fetched(allowed)+w.sh("cat moved/name"), "others/lib")
}

func TestAnAddressThatTheAgentAddedIsNotFetched(t *testing.T) {
	w := newWorld(t, "")
	lib := w.library(w.server, "example/lib", true, plainLibrary)
	first := w.commit(submodule("old", "../lib.git", lib))
	w.commit(submodule("new", "../../others/chosen.git", lib))
	w.server.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "chosen") {
			t.Errorf("%s was asked for", r.URL.Path)
		}
		next.ServeHTTP(out, r)
	})
	contains(t, w.fetched(everything, first), `"new" is empty: its address is newer than this task`)
	equal(t, w.sh("cat old/name"), "example/lib")
}
