//go:build ci

package bot_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/surehand-dev/surehand/bot/internal/apptest"
	"github.com/surehand-dev/surehand/bot/internal/storetest"
)

func TestOutlivesPostgres(t *testing.T) {
	postgres, issue := storetest.StartPostgres(t), newIssue(apptest.New(t))
	p := startBot(t, botEnvironment(t, issue.github, postgres.URL))
	before, during := issue.comment("/surehand fix it"), issue.comment("/surehand test it")
	p.expect(p.webhook(before), 202, "stored")
	p.awaitMetric("surehand_deliveries_pending 0")

	postgres.Stop()
	p.expect(p.webhook(during), 503, "deliver it again")
	p.expect(p.request("GET", "/healthz", nil), 503, "database")
	p.expect(p.request("GET", "/metrics", nil), 200, "surehand_deliveries_pending NaN")

	postgres.Start()
	p.await("the bot is healthy", func() bool { status, _ := p.get("/healthz"); return status == 200 })
	p.expect(p.webhook(before), 202, "already stored")
	p.expect(p.webhook(during), 202, "stored")
	p.await("both are dispatched", func() bool { return len(issue.Dispatches()) == 2 })

	// No request meets this outage, so none may fail on the connections that it broke.
	postgres.Restart()
	p.expect(p.webhook(issue.comment("Thanks")), 202, "stored")

	postgres.Stop()
	if code := p.end(syscall.SIGTERM); code != 0 || !strings.Contains(p.log(), `"msg":"stopped`) {
		t.Errorf("exit %d without a database:\n%s", code, p.log())
	}
}
