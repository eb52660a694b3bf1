package hosts

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

var reservedRanges = sync.OnceValue(func() Rules {
	return ParseRules([]string{
		"0.0.0.0/8",     // this network
		"100.64.0.0/10", // carrier-grade NAT
		"168.63.129.16", // Azure's host agent, which GitHub's runners can reach
		"192.0.0.0/24",  // protocol assignments
		"198.18.0.0/15", // benchmarking
		"240.0.0.0/4",   // reserved
		"2001::/32",     // Teredo, which wraps an IPv4 address
		"2002::/16",     // 6to4, likewise
	})
})

// IsPublic reports whether addr may be reached without being listed itself.
func IsPublic(addr netip.Addr) bool {
	addr = throughNAT64(addr.Unmap())
	if addr.Is6() && addr.As16()[0]>>5 != 1 { // all of the IPv6 internet lies in 2000::/3
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !reservedRanges().Match(Target{Addr: addr})
}

// IsPublicEntry reports whether entry lists one public host: no wildcard, no range, and nothing local.
func IsPublicEntry(entry string) bool {
	r, err := ParseRule(entry)
	switch {
	case err != nil || r.subdomains || strings.Contains(entry, "/"):
		return false
	case r.addrs.IsValid():
		return IsPublic(r.addrs.Addr())
	}
	return strings.Contains(r.name, ".") && !strings.HasSuffix(r.name, ".localhost")
}

// privateEndings are those of names that no public server has.
var privateEndings = []string{".localhost", ".local", ".localdomain", ".internal", ".intranet", ".corp", ".home", ".lan", ".arpa"}

// LooksPrivate goes by a name alone.
func LooksPrivate(name string) bool {
	return !strings.Contains(name, ".") || slices.ContainsFunc(privateEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// MayBePrivate reports whether entry lists a range, an address that is not public, or a name that looks private.
func MayBePrivate(entry string) bool {
	r, err := ParseRule(entry)
	if r.addrs.IsValid() {
		return !r.addrs.IsSingleIP() || !IsPublic(r.addrs.Addr())
	}
	return err == nil && LooksPrivate(r.name)
}

// IsLoopback reports whether host, a name or an address, is this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// throughNAT64 gives the IPv4 address to which a NAT64 router would take addr, or else addr.
func throughNAT64(addr netip.Addr) netip.Addr {
	wellKnown := [12]byte{0, 0x64, 0xff, 0x9b}
	if b := addr.As16(); slices.Equal(b[:12], wellKnown[:]) {
		return netip.AddrFrom4([4]byte(b[12:]))
	}
	return addr
}
