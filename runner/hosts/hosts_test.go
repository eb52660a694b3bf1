package hosts

import (
	"net/netip"
	"strings"
	"testing"
)

func TestIsPublic(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: "192.0.2.1 100.128.0.1 172.32.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.2 168.63.129.16 169.254.169.254 172.16.0.1 192.168.0.1
			224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a9fe:a9fe
			64:ff9b:1::1 2001::1 2002:a00:1:: fd00::1 fe80::1 fec0::1 ff02::1`,
	} {
		for addr := range strings.FieldsSeq(addrs) {
			if IsPublic(netip.MustParseAddr(addr)) != want {
				t.Errorf("IsPublic(%s) = %v", addr, !want)
			}
		}
	}
}

func TestParseRule(t *testing.T) {
	for _, entry := range []string{"example.com", "*.example.com:8443", "::1", "[::1]", "10.0.0.0/8", "10.0.0.1:80"} {
		if _, err := ParseRule(entry); err != nil {
			t.Error(err)
		}
	}
	for _, entry := range []string{"", "*", "https://example.com", "example.com/docs", "example.com:0", "10.0.0.0/33", "é.example.com",
		"300.1.1.1", "0x7f000001", "-a.example.com", "[[::1", "[example.com]", " example.com", "fe80::1%eth0", strings.Repeat("a", 64) + ".example.com"} {
		if _, err := ParseRule(entry); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestIsPublicEntry(t *testing.T) {
	for want, entries := range map[bool]string{
		true:  "example.com a.example.com:8443 192.0.2.1 [2001:db8::1]:81",
		false: "*.example.com 192.0.2.1/32 localhost a.localhost a.localhost. intranet 10.0.0.1 100.64.0.1 198.18.0.1 [::1]:80 example.com:0",
	} {
		for entry := range strings.FieldsSeq(entries) {
			if IsPublicEntry(entry) != want {
				t.Errorf("IsPublicEntry(%s) = %v", entry, !want)
			}
		}
	}
}
