//go:build ci

package work

import (
	"fmt"
	"testing"
	"time"

	"github.com/surehand-dev/surehand/bot/internal/store"
	"github.com/surehand-dev/surehand/runner/config"
)

func TestNewTokens(t *testing.T) {
	tests := map[string]func(*world){
		"a refusal that lasts is believed": func(w *world) {
			w.bot.app.TokenLag = 500 * time.Millisecond
			w.github.LagTokens(time.Hour, 403, "/dispatches")
			w.says(writer, request, store.Failed)
		},
		"a missing config is believed at once": func(w *world) {
			w.bot.app.TokenLag = time.Hour
			w.says(writer, request, store.Dispatched)
		},
	}
	for _, c := range []struct {
		status int
		part   string
	}{{401, "/"}, {403, "/"}, {404, "/"}, {404, "/contents/"}, {404, "/permission"}} {
		tests[fmt.Sprint(c)] = func(w *world) {
			w.bot.app.TokenLag = 5 * time.Second
			w.commit(config.Path, "github: {trigger: /helper}")
			w.github.LagTokens(200*time.Millisecond, c.status, c.part)
			equal(w, w.reactions(w.says(writer, "/helper fix it", store.Dispatched)), "eyes")
			equal(w, len(w.repo.Dispatches()), 1)
			equal(w, len(w.github.Tokens()), 3)
		}
	}
	eachDatabase(t, tests)
}
