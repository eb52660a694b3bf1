package bot_test

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
	"github.com/surehand-dev/surehand/internal/programtest"
)

// installedIssue is an issue in a repository that has the App and the workflow.
type installedIssue struct {
	*apptest.Repository
	github *apptest.GitHub
	number int
}

func newIssue(github *apptest.GitHub) installedIssue {
	repository := github.Install(1, "example/app")
	return installedIssue{repository, github, repository.OpenIssue(apptest.Writer, "The mean is wrong", "").Number}
}

func (i installedIssue) comment(text string) apptest.Delivery {
	return i.Delivery(i.AddComment(i.number, apptest.Writer, text))
}

func TestRefusesToStart(t *testing.T) {
	t.Parallel()
	github := apptest.New(t)
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	for _, c := range []struct {
		variable, listen, want string
		code                   int
	}{
		{"SUREHAND_WEBHOOK_SECRET=", "127.0.0.1:0", "SUREHAND_WEBHOOK_SECRET is empty", 2},
		{"SUREHAND_REVIVALS=3", busy.Addr().String(), "give --listen a free address", 2},
		{"SUREHAND_REVIVALS=3", "", "give --listen a free address", 2},
		{"SUREHAND_DATABASE_URL=postgres://bot@/bot?host=" + t.TempDir(), "127.0.0.1:0", "check SUREHAND_DATABASE_URL", 1},
	} {
		command := exec.Command(programtest.Path(t), "bot", "--listen", c.listen)
		command.Env = botEnvironment(t, github, "", c.variable)
		p := startProcess(t, command)
		p.await("the bot says "+c.want, func() bool { return strings.Contains(p.log(), c.want) })
		if <-p.exited; command.ProcessState.ExitCode() != c.code {
			t.Errorf("%+v: exit %d", c, command.ProcessState.ExitCode())
		}
	}
}

func TestStartsOnWhatSetupStored(t *testing.T) {
	t.Parallel()
	issue, home := newIssue(apptest.New(t)), t.TempDir()
	err := settings.Save(filepath.Join(home, "bot"), settings.Credentials{AppID: apptest.AppID, PrivateKey: string(apptest.Key()), WebhookSecret: apptest.Secret})
	if err != nil {
		t.Fatal(err)
	}
	p := startBot(t, []string{"SUREHAND_HOME=" + home, "GITHUB_API_URL=" + issue.github.APIURL})
	p.expect(p.webhook(issue.comment("Thanks")), 202, "stored")
	p.expect(p.request("GET", "/admin", nil), 404, "")
	if _, err := os.Stat(filepath.Join(home, "bot", "bot.db")); err != nil {
		t.Error(err)
	}
}

func TestServes(t *testing.T) {
	t.Parallel()
	const token, words = "the token of the admin page", "confidential words"
	storetest.Each(t, func(t *testing.T, url string) {
		issue := newIssue(apptest.New(t))
		p := startBot(t, botEnvironment(t, issue.github, url, "SUREHAND_ADMIN_TOKEN="+token))
		p.expect(p.request("GET", "/healthz", nil), 200, "ok")
		p.expect(p.request("GET", "/webhook", nil), 405, "")

		command := issue.comment("/surehand " + words)
		forged := p.webhook(command)
		forged.Header.Set("X-Hub-Signature-256", signature(nil))
		p.expect(forged, 401, "webhook secret")
		p.expect(p.webhook(command), 202, "stored")
		p.expect(p.webhook(command), 202, "already stored")
		p.expect(p.webhook(apptest.Delivery{GUID: "another", Event: command.Event, Payload: command.Payload}), 202, "already stored")
		p.expect(p.webhook(apptest.Delivery{GUID: "ping", Event: "ping", Payload: []byte(`{"zen":"` + words + `"}`)}), 200, "nothing")
		for _, line := range []string{`surehand_deliveries_finished_total{outcome="dispatched"} 1`, `surehand_deliveries_pending 0`,
			`surehand_webhooks_total{result="stored"} 1`, `surehand_webhooks_total{result="duplicate"} 2`, `surehand_webhooks_total{result="bad_signature"} 1`} {
			p.awaitMetric(line)
		}
		if dispatches := issue.Dispatches(); len(dispatches) != 1 {
			t.Errorf("dispatches: %+v", dispatches)
		}

		page := p.request("GET", "/admin", nil)
		p.expect(page, 401, "")
		page.SetBasicAuth("admin", token)
		p.expect(page, 200, command.GUID)

		if code := p.end(syscall.SIGTERM); code != 0 {
			t.Errorf("exit %d:\n%s", code, p.log())
		}
		named := 0
		for line := range strings.Lines(p.log()) {
			var entry struct{ Delivery string }
			if err := json.Unmarshal([]byte(line), &entry); err != nil {
				t.Errorf("%v in the log's line %q", err, line)
			} else if entry.Delivery == command.GUID {
				named++
			}
		}
		if named < 4 {
			t.Errorf("the delivery's three arrivals and its outcome are not all logged:\n%s", p.log())
		}
		for _, secret := range []string{words, token, apptest.Secret, "PRIVATE KEY", "ghs_", signature(command.Payload)} {
			if strings.Contains(p.log(), secret) {
				t.Errorf("the log has %q", secret)
			}
		}
	})
}

func TestWhatWasAcknowledgedSurvivesSIGKILL(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		issue := newIssue(apptest.New(t))
		environment := botEnvironment(t, issue.github, url)
		p, delivery := startBot(t, environment), issue.comment("/surehand fix it")
		p.expect(p.webhook(delivery), 202, "stored")
		p.end(syscall.SIGKILL)
		p = startBot(t, environment)
		p.expect(p.webhook(delivery), 202, "already stored")
	})
}

func TestSIGTERMLetsARequestFinish(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		issue := newIssue(apptest.New(t))
		p, delivery := startBot(t, botEnvironment(t, issue.github, url)), issue.comment("/surehand fix it")
		connection, err := net.Dial("tcp", strings.TrimPrefix(p.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()
		answers := bufio.NewReader(connection)
		expect := func(status int) {
			t.Helper()
			if response, err := http.ReadResponse(answers, nil); err != nil || response.StatusCode != status {
				t.Fatalf("got %v, %v; want %d", response, err, status)
			}
		}
		fmt.Fprintf(connection, "POST /webhook HTTP/1.1\r\nHost: bot\r\nExpect: 100-continue\r\nContent-Length: %d\r\n", len(delivery.Payload))
		_ = p.webhook(delivery).Header.Write(connection)
		_, _ = io.WriteString(connection, "\r\n")
		expect(http.StatusContinue)

		_ = p.command.Process.Signal(syscall.SIGTERM)
		p.await("new requests are refused", func() bool { status, _ := p.get("/healthz"); return status == 0 })
		_, _ = connection.Write(delivery.Payload)
		expect(http.StatusAccepted)
		if <-p.exited; !p.command.ProcessState.Success() || !strings.Contains(p.log(), `"msg":"stopped"`) {
			t.Errorf("%v:\n%s", p.command.ProcessState, p.log())
		}
		p = startBot(t, botEnvironment(t, issue.github, url))
		p.await("the next bot dispatches", func() bool { return len(issue.Dispatches()) == 1 })
	})
}

func TestPrunesAtStart(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, url string) {
		database := storetest.Open(t, url)
		for i, id := range []string{"old", "redeliverable"} {
			if _, err := database.Accept(t.Context(), store.Delivery{ID: id, Run: &store.DeadRun{ID: int64(i)}}); err != nil {
				t.Fatal(err)
			}
			if err := database.Finish(t.Context(), id, store.Ignored, ""); err != nil {
				t.Fatal(err)
			}
		}
		driver, source := "pgx", url
		if path, isSQLite := strings.CutPrefix(url, "sqlite:"); isSQLite {
			driver, source = "sqlite", path
		}
		db, err := sql.Open(driver, source)
		if err != nil {
			t.Fatal(err)
		}
		const age = `CASE id WHEN 'old' THEN 15 ELSE 8 END * 86400000`
		_, err = db.Exec(`UPDATE surehand_deliveries SET received_at = received_at - ` + age + `, updated_at = updated_at - ` + age)
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		p := startBot(t, botEnvironment(t, apptest.New(t), url))
		p.await("the old delivery is gone", func() bool { has, err := database.Has(t.Context(), "old"); return err == nil && !has })
		if has, err := database.Has(t.Context(), "redeliverable"); !has {
			t.Errorf("a delivery of 8 days ago is gone too: %v", err)
		}
	})
}
