package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/surehand-dev/surehand/bot/internal/settings"
	"github.com/surehand-dev/surehand/internal/remote"
)

// app is what GitHub created. GitHub tells its key and secret only once.
type app struct {
	settings.Credentials
	// InstallURL is the page on which to choose its repositories.
	InstallURL string
}

// maxReplyBytes is far more than an App with its key. go-github reads each reply whole.
const maxReplyBytes = 1 << 20

// convert exchanges the code in GitHub's redirect for the App.
func (o Options) convert(ctx context.Context, code string) (_ *app, err error) {
	client := github.NewClient(&http.Client{Transport: remote.Bounded(maxReplyBytes), Timeout: 30 * time.Second})
	client.BaseURL, err = url.Parse(o.APIURL + "/")
	if err != nil {
		return nil, err
	}
	created, _, err := client.Apps.CompleteAppManifest(ctx, code)
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, fmt.Errorf("GitHub's answer is over the limit of %d MiB", maxReplyBytes>>20)
	} else if err != nil {
		// The error quotes the address, and whoever has an unused code can get the key.
		return nil, fmt.Errorf("GitHub did not hand over the App's key: %.500q", strings.ReplaceAll(err.Error(), code, "CODE"))
	}
	if created.GetID() == 0 || created.GetPEM() == "" || created.GetWebhookSecret() == "" {
		return nil, errIncomplete
	}
	credentials := settings.Credentials{AppID: created.GetID(), PrivateKey: created.GetPEM(), WebhookSecret: created.GetWebhookSecret()}
	return &app{credentials, created.GetHTMLURL() + "/installations/new"}, nil
}

var errIncomplete = errors.New("GitHub's answer lacks the App's id, key or webhook secret; " + byHand)

const byHand = "if GitHub lists the App, delete it and run setup again, or give it a new key and webhook secret and set SUREHAND_APP_ID, SUREHAND_APP_KEY_FILE and SUREHAND_WEBHOOK_SECRET"
