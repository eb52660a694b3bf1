// Package hosts parses hosts and lists of them, and says which addresses are public. It imports nothing of ours.
package hosts

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxHostLength  = 253
	maxLabelLength = 63
)

// A Target is a destination in its one canonical spelling.
type Target struct {
	Host string
	Addr netip.Addr // valid only if Host is an address
	Port uint16
}

// ParseTarget takes a name or an address, without brackets, and a port.
func ParseTarget(host, port string) (Target, error) {
	number, err := parsePort(port)
	if err != nil {
		return Target{}, err
	}
	if addr, ok := parseAddr(host); ok {
		return Target{addr.String(), addr, number}, nil
	}
	name, err := parseName(host)
	return Target{Host: name, Port: number}, err
}

// ParseAuthority takes a host with or without a port, as a URL has it.
func ParseAuthority(text, defaultPort string) (Target, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port, err = net.SplitHostPort(text + ":" + defaultPort)
	}
	if err != nil {
		return Target{}, errors.New("this is neither a host nor a host with a port")
	}
	target, err := ParseTarget(host, port)
	if err != nil {
		return Target{}, err
	}
	return target, nil
}

// String spells the target as a policy entry.
func (t Target) String() string {
	if t.Port == 80 || t.Port == 443 {
		return t.Host
	}
	return t.HostPort()
}

// HostPort spells the target with its port, whichever that is.
func (t Target) HostPort() string { return net.JoinHostPort(t.Host, strconv.Itoa(int(t.Port))) }

// At is the same port at addr.
func (t Target) At(addr netip.Addr) Target { return Target{addr.String(), addr, t.Port} }

func parsePort(text string) (uint16, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, errors.New("the port must be a number from 1 to 65535")
	}
	return uint16(port), nil
}

func parseAddr(text string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(strings.TrimSuffix(text, "."))
	return addr.Unmap(), err == nil && addr.Zone() == ""
}

// parseName admits so few characters that a name is safe to show in a report.
func parseName(text string) (string, error) {
	name := strings.TrimSuffix(text, ".")
	if len(name) > maxHostLength {
		return "", fmt.Errorf("a host name has at most %d characters", maxHostLength)
	}
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if label == "" || label[0] == '-' || strings.ContainsFunc(label, foreignToNames) {
			return "", errors.New("a host name consists of ASCII letters, digits and inner hyphens, joined by dots")
		}
		if len(label) > maxLabelLength {
			return "", fmt.Errorf("a host name has at most %d characters between two dots", maxLabelLength)
		}
	}
	// Some resolvers take 127.1 or 0x7f000001 for an address, and a mistyped address must not pass as a name.
	if !unicode.IsLetter(rune(labels[len(labels)-1][0])) {
		return "", errors.New("an IPv4 address consists of four decimal numbers up to 255")
	}
	return strings.ToLower(name), nil
}

func foreignToNames(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", r)
}
