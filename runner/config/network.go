package config

import (
	"net/url"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/hosts"
)

func checkHost(key, entry string) *problem {
	if u, err := url.Parse(entry); err == nil && u.Host != "" {
		return problemAt(key, "a URL is not a host").withFix("write %.80q", u.Host)
	}
	if _, err := hosts.ParseRule(entry); err != nil {
		return problemAt(key, `%.80q is not a host`, entry).withFix(`write example.com, example.com:8443, "*.example.com", an IP address or a CIDR range`)
	}
	return nil
}

func (n Network) overlap() *problem {
	for i, host := range n.Effect {
		if slices.ContainsFunc(n.Read, func(read string) bool { return strings.EqualFold(read, host) }) {
			return problemAt(item("network.effect", i), "%.80q is in network.read too", host).withFix("keep it in one list")
		}
	}
	return nil
}
