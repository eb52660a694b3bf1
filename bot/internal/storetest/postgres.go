package storetest

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Postgres is a server of one test's own, from Debian's binaries. It listens only on a socket in its folder.
type Postgres struct {
	URL string

	t         testing.TB
	bin, dir  string
	owner     *syscall.Credential
	server    *exec.Cmd
	hasExited chan struct{}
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
	initdb := p.command("initdb", "--pgdata=data", "--username=surehand", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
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

func (p *Postgres) command(name string, arguments ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.bin, name), arguments...)
	command.Dir, command.Env = p.dir, []string{"LC_ALL=C"}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return command
}

// Start starts a stopped server, and waits until it takes connections.
func (p *Postgres) Start() {
	p.t.Helper()
	var log bytes.Buffer
	server := p.command("postgres", "-D", "data", "-k", p.dir, "-c", "listen_addresses=")
	server.Stderr = &log
	if err := server.Start(); err != nil {
		p.t.Fatal(err)
	}
	hasExited := make(chan struct{})
	p.server, p.hasExited = server, hasExited
	go func() {
		_ = server.Wait()
		close(hasExited)
	}()
	for timeout := time.After(2 * time.Minute); ; {
		connection, err := pgx.Connect(p.t.Context(), p.URL)
		if err == nil {
			connection.Close(p.t.Context())
			return
		}
		select {
		case <-hasExited:
			p.t.Fatalf("PostgreSQL did not start:\n%s", &log)
		case <-timeout:
			p.t.Fatalf("PostgreSQL takes no connection: %v", err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop ends the server as a crash would: with no checkpoint, so the next start has to recover.
func (p *Postgres) Stop() {
	if p.server != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT)
		<-p.hasExited
		p.server = nil
	}
}

// Restart is Stop and then Start.
func (p *Postgres) Restart() {
	p.t.Helper()
	p.Stop()
	p.Start()
}
