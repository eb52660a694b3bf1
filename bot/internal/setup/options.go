package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/surehand-dev/surehand/runner/hosts"
)

const (
	publicServer = "https://github.com"
	publicAPI    = "https://api.github.com"
	maxURL       = 1000
	maxName      = 34 // GitHub's limit
)

// Options describe the App to create. Only URL is required.
type Options struct {
	// URL is where GitHub reaches the bot, with or without /webhook at its end.
	URL string
	// Organization owns the App. Without one, the person who signs in does.
	Organization string
	Name         string
	// Port is the local page's; 0 picks a free one.
	Port uint16
	// ServerURL and APIURL are GITHUB_SERVER_URL and GITHUB_API_URL.
	ServerURL, APIURL string
}

// Checked returns the options in their plain form, with defaults. It refuses what would give an App that cannot work.
func (o Options) Checked() (_ Options, err error) {
	o.ServerURL, err = address("GITHUB_SERVER_URL", cmp.Or(strings.TrimSpace(o.ServerURL), publicServer))
	if err != nil {
		return o, err
	}
	o.APIURL, err = address("GITHUB_API_URL", cmp.Or(strings.TrimSpace(o.APIURL), publicAPI))
	if err != nil {
		return o, err
	}
	// Else one GitHub would create the App, and another would be asked for its key.
	if (o.ServerURL == publicServer) != (o.APIURL == publicAPI) {
		return o, errors.New("only one of GITHUB_SERVER_URL and GITHUB_API_URL names your own GitHub; set both, as in https://example.ghe.com and https://api.example.ghe.com")
	}
	o.URL, err = address("--url", o.URL)
	if err != nil {
		return o, err
	}
	if o.ServerURL == publicServer && isLocal(o.URL) {
		return o, fmt.Errorf("GitHub cannot reach %s; give --url the bot's public address", o.URL)
	}
	o.URL = strings.TrimSuffix(o.URL, "/webhook") + "/webhook"

	o.Organization = strings.TrimSpace(o.Organization)
	if !regexp.MustCompile(`^([A-Za-z0-9][\w-]{0,38})?$`).MatchString(o.Organization) {
		return o, fmt.Errorf("--org must be an organisation's login, as in example-org, not %.100q", o.Organization)
	}
	o.Name = cmp.Or(strings.TrimSpace(o.Name), defaultName(o.Organization))
	if utf8.RuneCountInString(o.Name) > maxName || !utf8.ValidString(o.Name) || strings.ContainsFunc(o.Name, unicode.IsControl) {
		return o, fmt.Errorf("--name must be one line of at most %d characters, not %.100q", maxName, o.Name)
	}
	return o, nil
}

// defaultName includes the organisation, since no two Apps on a GitHub can have the same name.
func defaultName(organization string) string {
	return strings.TrimRight(fmt.Sprintf("%.*s", maxName, "surehand-"+organization), "-")
}

// address does not quote a bad value, which may hold a password.
func address(setting, text string) (string, error) {
	text = strings.TrimSpace(text)
	u, err := url.Parse(text)
	if err != nil || len(text) > maxURL || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return "", fmt.Errorf("%s must be an address like https://example.com, of at most %d bytes, with no password, query or fragment", setting, maxURL)
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

func isLocal(address string) bool {
	u, _ := url.Parse(address)
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil {
		return !hosts.IsPublic(ip)
	}
	return strings.HasSuffix("."+u.Hostname(), ".localhost")
}

// manifest is GitHub's description of an App that is yet to be created.
type manifest struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Homepage    string `json:"url"`
	Hook        struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

func (o Options) manifest(redirectURL string) manifest {
	m := manifest{
		Name:        o.Name,
		Description: "Passes comments, reviews and labels on to a repository's Surehand workflow, and revives runs that died.",
		Homepage:    strings.TrimSuffix(o.URL, "/webhook"),
		RedirectURL: redirectURL,
		Permissions: map[string]string{
			"actions":       "write", // dispatches the workflow
			"issues":        "write", // reacts and replies
			"pull_requests": "write", // the same, on pull requests
			"contents":      "read",  // the config and task records
			"metadata":      "read",
		},
		Events: []string{"issue_comment", "issues", "pull_request_review", "pull_request_review_comment", "workflow_run"},
	}
	m.Hook.URL = o.URL
	return m
}

// registrationURL is GitHub's page that takes a manifest.
func (o Options) registrationURL() string {
	if o.Organization == "" {
		return o.ServerURL + "/settings/apps/new"
	}
	return o.ServerURL + "/organizations/" + o.Organization + "/settings/apps/new"
}
