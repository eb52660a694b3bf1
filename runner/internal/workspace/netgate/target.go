package netgate

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

const maxHostLength = 253

// A target is a destination in its one canonical spelling.
type target struct {
	host string
	addr netip.Addr // valid only if host is an address
	port uint16
}

func parseTarget(host, port string) (target, error) {
	number, err := parsePort(port)
	if err != nil {
		return target{}, err
	}
	if addr, ok := parseAddr(host); ok {
		return target{addr.String(), addr, number}, nil
	}
	name, err := parseName(host)
	return target{host: name, port: number}, err
}

// String spells the target as a policy entry.
func (t target) String() string {
	if t.port == 80 || t.port == 443 {
		return t.host
	}
	return net.JoinHostPort(t.host, strconv.Itoa(int(t.port)))
}

func (t target) at(addr netip.Addr) target { return target{addr.String(), addr, t.port} }

// allowLine is the config line that lists the target.
func (t target) allowLine() string {
	entry := t.String()
	// YAML would read brackets, colons and words such as "null" as something else.
	if strings.Contains(entry, ":") || t.host != "localhost" && !strings.Contains(t.host, ".") {
		entry = strconv.Quote(entry)
	}
	return "network: {read: [" + entry + "]}"
}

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
	}
	// Some resolvers take 127.1 or 2130706433 for an address.
	if strings.Trim(labels[len(labels)-1], "0123456789") == "" {
		return "", errors.New("an IPv4 address consists of four decimal numbers up to 255")
	}
	return strings.ToLower(name), nil
}

func foreignToNames(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", r)
}
