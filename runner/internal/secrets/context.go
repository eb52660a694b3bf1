package secrets

import (
	"bytes"
	"strings"
)

// The checks here know a secret by what stands around it, not by its own form.

func urlPasswords(text []byte, found report) {
	passwordsInURLs(text, found, func(password []byte, host string) bool { return publicHost(host) && realPassword(password) })
}

func passwordsInURLs(text []byte, found report, secret func(password []byte, host string) bool) {
	after(text, "://", found, func(at int) (int, int, bool) {
		colon := skip(text, at, "._%+-")
		if colon == len(text) || text[colon] != ':' {
			return 0, 0, false
		}
		end := skip(text, colon+1, "._%+~!=^&*$-")
		if end == len(text) || text[end] != '@' {
			return 0, 0, false
		}
		password, host := text[colon+1:end], text[end+1:skip(text, end+1, ".-")]
		return colon + 1, end, secret(password, strings.ToLower(string(host)))
	})
}

func publicHost(host string) bool {
	for _, suffix := range []string{".example", ".test", ".invalid", ".local", ".localhost", ".docker.internal"} {
		if strings.HasSuffix(host, suffix) {
			return false
		}
	}
	return strings.Contains(host, ".") && !strings.HasPrefix(host, "127.") && host != "0.0.0.0"
}

func realPassword(password []byte) bool {
	if len(password) < 8 || password[0] == '$' || placeholder(password) || mentions(password, "pass", "p%40ss", "secret", "s3cr", "token", "test") {
		return false
	}
	return random(password) || (bytes.ContainsAny(password, digits) && !bytes.Equal(password, bytes.ToLower(password)))
}

func assignments(text []byte, found report) {
	assignmentsTo(text, "+/=_-", []string{
		"secret", "token", "password", "passwd", "apikey", "api_key", "api-key", "accesskey", "access_key",
		"secretkey", "secret_key", "secret-key", "secret_key_base", "privatekey", "private_key",
	}, found)
}

// assignmentsTo finds the random values, made of letters, digits and symbols, of names that end in one of names.
func assignmentsTo(text []byte, symbols string, names []string, found report) {
	lower := lowerASCII(text)
	for _, name := range names {
		after(lower, name, found, func(at int) (int, int, bool) {
			operator := skipOnly(text, at, "\"'] \t\\")
			start := skipOnly(text, operator, ":=>")
			if start == operator || text[operator] == '>' {
				return 0, 0, false
			}
			start = skipOnly(text, start, "\"'` \t\\")
			end := skip(text, start, symbols)
			value := text[start:end]
			isCall := end < len(text) && text[end] == '('
			// Lock files list packages, whose names may end in "token", with a SHA-1.
			isChecksum := string(text[at:start]) == ": " && len(value) == 40 && hexadecimal(value)
			return start, end, len(value) >= 20 && !isCall && !isChecksum && secretValue(value) &&
				!mentions(text[max(0, at-len(name)-13):at], "page", "next", "csrf", "public", "continuation")
		})
	}
}

// secretValue reports whether a value with no known prefix is random, and no hash, address, id or public key.
func secretValue(value []byte) bool {
	for _, prefix := range []string{"sha1-", "sha256-", "sha384-", "sha512-", "0x", "eyJ", "pk_", "sk_test_", "/"} {
		if bytes.HasPrefix(value, []byte(prefix)) {
			return false
		}
	}
	isUUID := len(value) == 36 && bytes.Count(value, []byte("-")) == 4
	return !isUUID && bytes.ContainsAny(value, digits) && random(value) && !placeholder(value) && !mentions(value, "test", "secret")
}
