package netgate

import (
	"net/netip"
	"slices"
	"sync"
)

var reservedRanges = sync.OnceValue(func() rules {
	return parseRules([]string{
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

// isPublic reports whether addr may be reached without being listed itself.
func isPublic(addr netip.Addr) bool {
	addr = throughNAT64(addr.Unmap())
	if addr.Is6() && addr.As16()[0]>>5 != 1 { // all of the IPv6 internet lies in 2000::/3
		return false
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !reservedRanges().match(target{addr: addr})
}

// throughNAT64 gives the IPv4 address to which a NAT64 router would take addr, or else addr.
func throughNAT64(addr netip.Addr) netip.Addr {
	wellKnown := [12]byte{0, 0x64, 0xff, 0x9b}
	if b := addr.As16(); slices.Equal(b[:12], wellKnown[:]) {
		return netip.AddrFrom4([4]byte(b[12:]))
	}
	return addr
}
