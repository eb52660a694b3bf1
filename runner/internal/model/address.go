package model

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
)

// endpoint takes the entry's address, or else that in our own variable, the SDK's variable, or the provider's own.
func (p *provider) endpoint(entry config.Model, getenv func(string) string) (string, error) {
	own := "SUREHAND_BASE_URL_" + strings.ToUpper(p.Name)
	switch {
	case trim(entry.BaseURL) != "":
		return p.endpointAt("the base URL", entry.BaseURL, "")
	case trim(getenv(own)) != "":
		return p.endpointAt("the base URL in "+own, getenv(own), "")
	case p.SDKVariable != "" && trim(getenv(p.SDKVariable)) != "":
		return p.endpointAt("the base URL in "+p.SDKVariable, getenv(p.SDKVariable), p.SDKPath)
	case p.BaseURL == "":
		return "", fmt.Errorf("%s/ needs the server's address: set --base-url, or base_url in the config", p.Name)
	}
	return p.BaseURL + string(p.wire.protocol()), nil
}

// endpointAt leaves the address out of its errors, since it may hold a password.
func (p *provider) endpointAt(what, address, version string) (string, error) {
	base, err := url.Parse(trim(address))
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		example := "https://llm.example.com"
		if version == "" {
			example += "/v1"
		}
		return "", fmt.Errorf("%s is not an HTTP address: write it like %s", what, example)
	}
	if base.User != nil {
		return "", fmt.Errorf("%s holds a user name or password: remove it, and put the key in the provider's variable", what)
	}
	// People paste the whole endpoint as often as its base.
	path := string(p.wire.protocol())
	base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), path), version) + version + path
	return base.String(), nil
}
