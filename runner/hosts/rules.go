package hosts

import (
	"net"
	"net/netip"
	"slices"
	"strings"
)

// A Rule is one parsed entry of a policy: a name or a range of addresses.
type Rule struct {
	name       string
	subdomains bool // matches what lies under name, and not name itself
	addrs      netip.Prefix
	port       uint16 // 0 is any
}

// Rules is a parsed list of hosts.
type Rules []Rule

// ParseRules leaves out the entries that do not parse, so those match nothing.
func ParseRules(entries []string) Rules {
	var parsed Rules
	for _, entry := range entries {
		if r, err := ParseRule(strings.TrimSpace(entry)); err == nil {
			parsed = append(parsed, r)
		}
	}
	return parsed
}

// ParseRule takes a host (any port), host:port, *.host, an IP address or a CIDR range.
func ParseRule(entry string) (r Rule, err error) {
	if prefix, err := netip.ParsePrefix(entry); err == nil {
		if prefix.Addr().Is4In6() && prefix.Bits() >= 96 {
			prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-96)
		}
		return Rule{addrs: prefix}, nil
	}
	if host, port, notSplit := net.SplitHostPort(entry); notSplit == nil {
		r.port, err = parsePort(port)
		if err != nil {
			return Rule{}, err
		}
		entry = host
	} else if strings.HasPrefix(entry, "[") && strings.HasSuffix(entry, "]") && strings.Contains(entry, ":") {
		entry = entry[1 : len(entry)-1]
	}
	if addr, ok := parseAddr(entry); ok {
		r.addrs = netip.PrefixFrom(addr, addr.BitLen())
		return r, nil
	}
	entry, r.subdomains = strings.CutPrefix(entry, "*.")
	r.name, err = parseName(entry)
	return r, err
}

// Match reports whether any rule lists t.
func (rs Rules) Match(t Target) bool {
	return slices.ContainsFunc(rs, func(r Rule) bool { return r.match(t) })
}

func (r Rule) match(t Target) bool {
	switch {
	case r.port != 0 && r.port != t.Port:
		return false
	case t.Addr.IsValid():
		return r.addrs.Contains(t.Addr) || r.addrs.Contains(throughNAT64(t.Addr))
	case r.subdomains:
		return strings.HasSuffix(t.Host, "."+r.name)
	default:
		return t.Host == r.name
	}
}
