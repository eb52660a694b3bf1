package repo

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

var errEnterpriseServer = errors.New("GitHub Enterprise Server is not supported: it lacks the artifact service through which " +
	"Surehand's jobs hand their work over. Use github.com or GitHub Enterprise Cloud, or `surehand run` in a checkout")

// CheckServer refuses a GitHub on which no task could finish. Either address may be empty.
func CheckServer(serverURL, apiURL string) error {
	if strings.HasSuffix(strings.ToLower(strings.TrimRight(strings.TrimSpace(apiURL), "/")), "/api/v3") {
		return errEnterpriseServer
	}
	server, err := url.Parse(strings.ToLower(strings.TrimSpace(serverURL)))
	if err == nil && server.Scheme == "https" && server.Hostname() != "github.com" && !strings.HasSuffix(server.Hostname(), ".ghe.com") {
		return errEnterpriseServer
	}
	return nil
}

// CheckImage refuses settings under which this job could not start an agent.
func (r Run) CheckImage(settings config.Config) error {
	if image := settings.Image; r.NoHost && (image == config.Host || image == config.Local) {
		return fmt.Errorf("`image: %s` cannot work on GitHub: the action runs in a container of its own, which has no git, shell or "+
			"toolchain. Name a container image in %s, the input `image` or SUREHAND_IMAGE, or leave it out to have one detected", image, config.Path)
	}
	return nil
}
