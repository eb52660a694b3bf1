package workflows

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/github"
)

// finding and keysServe are declared alike by the runner's `doctor`, which gets examineGitHub from the parser.
type (
	finding = struct{ Check, State, Text, Fix string }
	// keysServe says why a task would find no model if only these variables held keys.
	keysServe = func(settings config.Config, variables []string) error
)

// The states of a finding.
const (
	foundFine  = "ok"
	foundFault = "FAIL"
	notChecked = "not checked"
)

const doctorLimit = 30 * time.Second

// examineGitHub checks the workflow, the secret and the pull request setting of the repository at origin. It only reads.
func examineGitHub(ctx context.Context, origin string, serve keysServe) []finding {
	ctx, cancel := context.WithTimeout(ctx, doctorLimit)
	defer cancel()
	const skipped = " The workflow, secret and pull request setting were not checked."
	client, name, obstacle := doctorsClient(origin)
	if client == nil {
		return []finding{{"GitHub", notChecked, obstacle.Text + skipped, obstacle.Fix}}
	}
	repository, err := client.Repository(ctx)
	switch {
	case errors.Is(err, github.ErrBadToken):
		return []finding{{"GitHub", foundFault, "GitHub refused the token." + skipped, "Set GH_TOKEN to one that has not expired."}}
	case errors.Is(err, github.ErrGone):
		return []finding{{"GitHub", notChecked, name + " does not exist, or the token cannot see it." + skipped, "Use a token that has access to it."}}
	case err != nil:
		return []finding{{"GitHub", notChecked, err.Error() + "." + skipped, "Check the network and GITHUB_API_URL, and try again."}}
	}
	e := examination{client: client, name: name, Repository: repository}
	workflow := e.readWorkflow(ctx) // first, as the other two depend on what it holds
	return []finding{workflow, e.secrets(ctx, serve), e.pullSetting(ctx)}
}

// doctorsClient returns a client and OWNER/NAME, or else what stands in the way.
func doctorsClient(origin string) (_ *github.Client, name string, obstacle finding) {
	get := func(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }
	token := cmp.Or(get("GH_TOKEN"), get("GITHUB_TOKEN"))
	if token == "" {
		return nil, "", finding{Text: "No token is set.", Fix: "Run `GH_TOKEN=$(gh auth token) surehand doctor`, or set GITHUB_TOKEN."}
	}
	name = get("GITHUB_REPOSITORY")
	if remote, err := transport.NewEndpoint(origin); name == "" && err == nil && remote.Host != "" {
		// The token of another server must not go to github.com.
		if host := strings.ToLower(remote.Host); host != "github.com" && host != "ssh.github.com" && get("GITHUB_API_URL") == "" {
			return nil, "", finding{Text: "The remote origin is not on github.com.", Fix: "Set GITHUB_API_URL to its server's API, or GITHUB_REPOSITORY to OWNER/NAME."}
		}
		name = strings.TrimSuffix(strings.Trim(remote.Path, "/"), ".git")
	}
	if !regexp.MustCompile(`^\w[\w-]{0,99}/[\w.-]{1,100}$`).MatchString(name) {
		return nil, "", finding{Text: "No repository on GitHub is named.", Fix: "Add it as the remote origin, or set GITHUB_REPOSITORY to OWNER/NAME."}
	}
	api, err := url.Parse(cmp.Or(get("GITHUB_API_URL"), "https://api.github.com"))
	if err != nil || api.Host == "" {
		return nil, "", finding{Text: "GITHUB_API_URL is not an address.", Fix: "Write it like https://github.example.com/api/v3."}
	}
	owner, repository, _ := strings.Cut(name, "/")
	return github.New(api, owner, repository, token), name, finding{}
}
