package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/internal/programtest"
	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/inputs"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

func init() {
	helpers["supervise-local"] = func(args []string) {
		w := New(localSpec(args[0], args[1]))
		err := w.Start(context.Background())
		if err == nil {
			_, err = w.Agent().Exec(context.Background(), process.Command{Script: args[2], Timeout: time.Hour, Live: os.Stdout})
		}
		fmt.Println(err)
	}
}

func localSpec(checkout, state string) Spec {
	return Spec{Task: "local", Leg: 1, Config: config.Config{Image: config.Local}, Checkout: checkout, Folder: Folder(state), Network: netgate.New(), Progress: func(string) {}}
}

// inOwnProcess runs the test again in a process of its own, with an empty home and never as root. It is true there.
func inOwnProcess(t *testing.T) bool {
	t.Helper()
	if os.Getenv("SUREHAND_TEST_AGAIN") != "" {
		programtest.NeedNamespaces(t)
		succeed(t, errors.Join(process.Conceal(), LocalAvailable())) // as a supervisor does
		return true
	}
	t.Parallel()
	self, err := os.Executable()
	succeed(t, err)
	dir := programtest.OpenFolder(t)
	again := exec.Command(programtest.CopyTo(t, self, dir), "-test.v", "-test.run=^"+t.Name()+"$")
	again.Dir, again.Env = dir, []string{"SUREHAND_TEST_AGAIN=1", "PATH=" + os.Getenv("PATH"), "HOME=" + dir + "/home", "TMPDIR=" + dir}
	succeed(t, os.Mkdir(dir+"/home", 0o755))
	programtest.AsOrdinaryUser(t, again, dir)
	output, err := again.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	} else if !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Skipf("%s", output)
	}
	return false
}

func shell(t testing.TB, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", `put() { mkdir -p "$(dirname "$1")"; echo "$2" >"$1"; }
		program() { put "$1" "#!/bin/sh"$'\n'"$2"; chmod 700 "$1"; }`+"\n"+script)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

func TestLocalWorkspace(t *testing.T) {
	if inOwnProcess(t) {
		suiteIn(t, config.Local, false)
	}
}

// plantedMachine has CANARY wherever a command must not look.
const plantedMachine = `
for file in .ssh/id_ed25519 .netrc .npmrc .git-credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .config/pip/pip.conf \
	.config/surehand/keys.json .nvm/.npmrc .nvm/versions/node/v22/etc/npmrc .local/share/uv/credentials/x notes.txt other/.env other/lib/x state/ledger.db \
	.bun/install/global/.npmrc .local/share/pnpm/global/5/.npmrc .cache/composer/vcs/x/config .cache/uv/git-v0/db/x/.git/FETCH_HEAD \
	go/pkg/mod/cache/vcs/x/config go/src/private/x.go; do put $file CANARY; done
put .config/go/env $'GOFLAGS=-mod=mod\nGOPROXY=https://me:CANARY@example.com'
put .cargo/config.toml $'[build]\njobs = 1\n[registry]\ntoken = "CANARY"\n[registries.m]\nindex = "https://example.com"\ntoken = "CANARY"'
put .config/git/ignore '*.bak'
put go/pkg/mod/m/m.go module; chmod 555 go/pkg/mod/m; put .m2/repository/a.jar jar
program .nvm/versions/node/v22/bin/node 'echo node'; program .cargo/bin/cargo 'echo cargo'
put sdk/tool/lib/words tool; program sdk/tool/bin/tool 'cat ~/sdk/tool/lib/words'; mkdir -p .local/bin; ln -s ../../sdk/tool/bin/tool .local/bin/tool
put python/lib/words python; program python/bin/python 'cat ~/python/lib/words'
git init -q other; program other/bin/script 'echo script'

git init -q repo; cd repo; put .gitignore $'.env*\n.venv/\nnode_modules/\nout/\n*.db\nlocal.json'; put src/file old; git add -A
git -c user.name=Test -c user.email=test@example.com commit -qm base
git remote add origin https://me:CANARY@example.com/r; git config http.extraheader 'Authorization: CANARY'
put .env CANARY; put out/deep/server.key CANARY; put .venv/pip.conf CANARY; put local.json "CANARY ghp_$(printf 'aB3dE5gH7%.0s' 1 2 3 4)"
put .venv/pyvenv.cfg ''; mkdir .venv/bin; ln -s ~/python/bin/python .venv/bin/python
put node_modules/a/index.js package; put out/built built; put dev.db data; put .git/info/exclude '*mine'; put mine mine`

func plant(t *testing.T) (home string, spec Spec) {
	home = t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", strings.ReplaceAll("~/.local/bin:~/.cargo/bin:~/.nvm/versions/node/v22/bin:~/other/bin:~:/usr/bin:/bin", "~", home))
	t.Setenv("ANTHROPIC_API_KEY", "CANARY")
	for _, name := range []string{"GOPATH", "GOMODCACHE", "CARGO_HOME", "NVM_DIR", "PYENV_ROOT", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, "")
	}
	shell(t, home, plantedMachine)
	t.Cleanup(func() { shell(t, home, "chmod -R u+w .") })
	spec = localSpec(home+"/repo", home+"/state/tasks/1")
	t.Cleanup(func() { spec.Network.Close() })
	return home, spec
}

func TestLocalWalls(t *testing.T) {
	if inOwnProcess(t) {
		testLocalWalls(t)
	}
}

func testLocalWalls(t *testing.T) {
	home, spec := plant(t)
	agentSocket, err := net.Listen("unix", home+"/agent")
	succeed(t, err)
	defer agentSocket.Close()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	succeed(t, err)
	defer server.Close()
	const everything = `find . -path ./state -prune -o -path ./repo/.git/objects -prune -o ! -type d -printf '%p %m %s %C@\n' | sort`
	before := shell(t, home, everything)
	w := started(t, spec)
	box := w.Agent()

	prints(t, box, "node; cargo; tool; script; .venv/bin/python; cat node_modules/a/* out/built dev.db ~/go/pkg/mod/m/m.go ~/.m2/repository/*; git status --short; pwd",
		"node\ncargo\ntool\nscript\npython\npackage\nbuilt\ndata\nmodule\njar\n"+spec.Checkout)
	prints(t, box, "cat ~/.config/go/env ~/.cargo/config.toml", "GOFLAGS=-mod=mod\n[build]\njobs = 1\n\n[registries]\n[registries.m]\nindex = 'https://example.com'")
	prints(t, box, "touch a.bak a.mine; git status --short", "")
	prints(t, box, "grep -rls CANAR[Y] ~ /tmp /etc /run /var/tmp /proc/[0-9]*/{environ,cmdline}; find ~ /run -type s; ls -d .env ~/.ssh ~/state /etc/shadow 2>/dev/null; true", "")
	prints(t, box, `set -- /proc/[0-9]*; echo $# processes; ls /proc/1/root/ /proc/1/fd/0/ /proc/$PPID/fd/0/ 2>/dev/null; ls /proc/self/fd`, "3 processes\n0\n1\n2\n3")
	prints(t, box, fmt.Sprintf(`for attempt in 'touch /usr/x' 'touch /x' 'touch /etc/x' 'umount -l node_modules' 'mount -o remount,rw /usr' 'unshare -Ur true' 'exec </dev/tty' \
		'exec </dev/tcp/%s' 'test $UID = 0' 'echo >>/.surehand/surehand'; do if (eval "$attempt") 2>/dev/null; then echo "$attempt"; fi; done`, strings.Replace(server.Addr().String(), ":", "/", 1)), "")

	run(t, box, `set -e; echo agent | tee node_modules/a/index.js .venv/new dev.db .git/config.new ~/.gitconfig ~/.m2/repository/a.jar ~/.cargo/bin/cargo >/dev/null
		chmod u+w ~/go/pkg/mod/m; rm ~/go/pkg/mod/m/m.go; rm -rf out; mkdir out; git mv src lib; mv node_modules elsewhere; git clean -qffdx; test ! -e .venv`)
	fresh, err := w.Fresh(t.Context())
	succeed(t, err)
	prints(t, fresh, "cargo; cat node_modules/a/* out/built dev.db ~/.m2/repository/*; ls -d .venv/new ~/.gitconfig 2>/dev/null; true", "cargo\npackage\nbuilt\ndata\njar")
	fresh.Close()
	w.Close()
	if after := shell(t, home, everything); after != before {
		t.Errorf("the person's files were\n%s\nand are\n%s", before, after)
	}
	if want := []string{".venv", "dev.db", "mine", "node_modules", "out"}; !slices.Equal(box.Lent, want) {
		t.Errorf("lent are %q, want %q", box.Lent, want)
	}
}

func TestLocalChecksStartFromSetup(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	_, spec := plant(t)
	spec.Config.Setup = []string{`cat src/file >node_modules/new; rm -r out node_modules/a; mkdir -p .env.d/x; echo made | tee .env.d/x/y ~/kept ~/.m2/repository/b.jar; export X=exported`}
	w := New(spec)
	defer w.Close()
	succeed(t, w.Start(t.Context()))
	succeed(t, w.Agent().Watch(t.Context()))
	ran, err := w.Agent().SetUp(t.Context(), process.Command{Script: spec.Config.Setup[0], Timeout: time.Minute})
	succeed(t, err)
	sealed, err := w.Agent().Seal(t.Context())
	succeed(t, err)
	if in := sealed.Inputs; !in.Used["src/file"] || len(in.Files) != 2 {
		t.Errorf("setup's inputs are %+v", in)
	}
	sealed.Exports = append(sealed.Exports, ran.Exports)
	succeed(t, w.Keep(t.Context(), sealed))

	const look = `echo $X node_modules/* ou[t] $(cat node_modules/new .env.d/x/y ~/kept ~/.m2/repository/* 2>/dev/null); grep -rls CANAR[Y] ~; git status --short`
	const asSetUp = "exported node_modules/new ou[t] old made made jar made"
	prints(t, w.Agent(), look, asSetUp)
	run(t, w.Agent(), "echo agent | tee node_modules/new .env.d/x/y ~/kept ~/.m2/repository/b.jar; git mv src lib")
	for need, want := range map[inputs.Need]string{inputs.Nothing: asSetUp, inputs.OnTop: "node_modules/a out made jar made"} {
		box, err := w.Snapshot().Open(t.Context(), need)
		succeed(t, err)
		prints(t, box, look, want)
		box.Close()
	}
}

func TestLocalDiesWithItsSupervisor(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	state := t.TempDir()
	self, err := os.Executable()
	succeed(t, err)
	supervisor := exec.Command(self, "supervise-local", newCheckout(t), state, "mkdir -p ~/a/b; chmod 500 ~/a; setsid sleep 600 & readlink /proc/self/ns/pid; wait")
	out, err := supervisor.StdoutPipe()
	succeed(t, errors.Join(err, supervisor.Start()))
	var namespace string
	_, err = fmt.Fscan(out, &namespace)
	succeed(t, errors.Join(err, supervisor.Process.Signal(syscall.SIGKILL)))
	_ = supervisor.Wait() // it was killed
	if !strings.HasPrefix(namespace, "pid:") {
		t.Fatalf("the command printed %s", namespace)
	}
	left := func() (found []string) {
		links, _ := filepath.Glob("/proc/[0-9]*/ns/pid") // the pattern is valid
		found = slices.DeleteFunc(links, func(link string) bool { target, _ := os.Readlink(link); return target != namespace })
		_ = filepath.WalkDir(state, func(path string, entry fs.DirEntry, _ error) error {
			if info, err := entry.Info(); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
				found = append(found, path)
			}
			return nil
		})
		return found
	}
	for began := time.Now(); len(left()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatalf("these processes and closed folders are left: %q", left())
		}
	}
}

func TestLocalRefusesWhatTakesAContainer(t *testing.T) {
	for name, settings := range map[string]config.Config{"`services`": {Services: map[string]config.Service{"db": {}}},
		"`toolchains`": {Toolchains: []string{"node:22"}}, "`user: root`": {User: config.Root}} {
		settings.Image = config.Local
		if err := New(Spec{Config: settings}).Start(t.Context()); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "set `image`") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
