package setup

import "strings"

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
