package storetest

import (
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Postgres is a server of one test's own, from Debian's binaries. It listens only on a socket in its folder.
type Postgres struct {
	URL string

	t        testing.TB
	bin, dir string
	owner    *syscall.Credential
	running  bool
}

// StartPostgres starts an empty server, which ends with the test.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		t.Fatal("PostgreSQL is not installed: run .ci/install")
	}
	// Not t.TempDir: another user must reach it, and a socket's path must be short.
	dir, err := os.MkdirTemp("/tmp", "surehand-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	p := &Postgres{t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir, URL: "postgres://surehand@/postgres?host=" + url.QueryEscape(dir)}
	t.Cleanup(func() {
		p.Stop()
		os.RemoveAll(dir)
	})
	if os.Geteuid() == 0 {
		p.handOver()
	}
	p.run("initdb", "--username=surehand", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	p.Start()
	return p
}

// handOver gives the folder to the user postgres, as the server refuses to run as root.
func (p *Postgres) handOver() {
	account, err := user.Lookup("postgres")
	if err != nil {
		p.t.Fatal(err)
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	if err := os.Chown(p.dir, uid, gid); err != nil {
		p.t.Fatal(err)
	}
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (p *Postgres) run(name string, arguments ...string) {
	p.t.Helper()
	command := exec.Command(filepath.Join(p.bin, name), arguments...)
	command.Dir, command.Env = p.dir, []string{"LC_ALL=C", "PGDATA=data", "PGCTLTIMEOUT=120"}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	if output, err := command.CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.dir, "log")) // there is none before the first start
		p.t.Fatalf("%s: %v\n%s%s", name, err, output, log)
	}
}

// Start starts a stopped server, and waits until it takes connections.
func (p *Postgres) Start() {
	p.t.Helper()
	p.run("pg_ctl", "start", "--log=log", "--options=-k "+p.dir+" -c listen_addresses=")
	p.running = true
}

// Stop ends the server as a crash would: with no checkpoint, so the next start has to recover.
func (p *Postgres) Stop() {
	if p.running {
		p.run("pg_ctl", "stop", "--mode=immediate")
		p.running = false
	}
}

// Restart is Stop and then Start.
func (p *Postgres) Restart() {
	p.t.Helper()
	p.Stop()
	p.Start()
}
