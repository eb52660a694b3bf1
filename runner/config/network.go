package config

import (
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var hostName = sync.OnceValue(func() *regexp.Regexp {
	// The last label starts with a letter, so that a mistyped IP address does not pass as a name.
	return regexp.MustCompile(`^(?i)(\*\.)?([a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z][a-z0-9_-]{0,62}$`)
})

func checkHost(key, entry string) *problem {
	if u, err := url.Parse(entry); err == nil && u.Host != "" {
		return problemAt(key, "a URL is not a host; write %.80q", u.Host)
	}
	if !validHost(entry) {
		return problemAt(key, `%.80q is not a host; write example.com, example.com:8443, "*.example.com", an IP address or a CIDR range`, entry)
	}
	return nil
}

func validHost(entry string) bool {
	if _, err := netip.ParsePrefix(entry); err == nil {
		return true
	}
	if host, port, err := net.SplitHostPort(entry); err == nil {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return false
		}
		entry = host
	}
	if address, err := netip.ParseAddr(entry); err == nil {
		return address.Zone() == ""
	}
	return len(entry) <= 253 && hostName().MatchString(entry)
}

func (n Network) overlap() *problem {
	for i, host := range n.Effect {
		if slices.ContainsFunc(n.Read, func(read string) bool { return strings.EqualFold(read, host) }) {
			return problemAt(item("network.effect", i), "%.80q is in network.read too; keep it in one list", host)
		}
	}
	return nil
}
