package netgate

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// A rule is one parsed entry of a policy: a name or a range of addresses.
type rule struct {
	name       string
	subdomains bool // matches what lies under name, and not name itself
	addrs      netip.Prefix
	port       uint16 // 0 is any
}

type rules []rule

func parseRules(entries []string) rules {
	var parsed rules
	for _, entry := range entries {
		if r, err := parseRule(entry); err == nil {
			parsed = append(parsed, r)
		}
	}
	return parsed
}

func parseRule(entry string) (r rule, err error) {
	entry = strings.TrimSpace(entry)
	if prefix, err := netip.ParsePrefix(entry); err == nil {
		if prefix.Addr().Is4In6() && prefix.Bits() >= 96 {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
		}
		return rule{addrs: prefix}, nil
	}
	if host, port, notSplit := net.SplitHostPort(entry); notSplit == nil {
		if r.port, err = parsePort(port); err != nil {
			return rule{}, err
		}
		entry = host
	}
	if addr, ok := parseAddr(strings.Trim(entry, "[]")); ok {
		r.addrs = netip.PrefixFrom(addr, addr.BitLen())
		return r, nil
	}
	entry, r.subdomains = strings.CutPrefix(entry, "*.")
	r.name, err = parseName(entry)
	return r, err
}

func (rs rules) match(t target) bool {
	return slices.ContainsFunc(rs, func(r rule) bool { return r.match(t) })
}

func (r rule) match(t target) bool {
	switch {
	case r.port != 0 && r.port != t.port:
		return false
	case t.addr.IsValid():
		return r.addrs.Contains(t.addr) || r.addrs.Contains(throughNAT64(t.addr))
	case r.subdomains:
		return strings.HasSuffix(t.host, "."+r.name)
	default:
		return t.host == r.name
	}
}
