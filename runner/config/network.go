package config

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/surehand-dev/surehand/runner/hosts"
)

const maxRegistries = 20

// Network lists the destinations that the sandbox may reach.
type Network struct {
	Read   []string `json:"read,omitempty" form:"lower"`
	Effect []string `json:"effect,omitempty" form:"lower"`
}

// Registry is a host of private packages or images. The supervisor adds the secret to each read.
type Registry struct {
	// Host is one name or address. Its port is 443 unless it has another.
	Host string `json:"host" form:"lower"`
	// Secret names a variable that starts with SUREHAND_SECRET_. Its value is a token, or USER:PASSWORD.
	Secret string `json:"secret"`
}

// Target is the one host and port that get the secret. It is zero if Host is not valid.
func (r Registry) Target() hosts.Target {
	target, _ := hosts.ParseAuthority(r.Host, "443") // Check has the error
	return target
}

// ReachesPrivateHosts reports whether the sandbox can read from a host what not everyone can.
func (c Config) ReachesPrivateHosts() bool {
	return len(c.Registries) > 0 || slices.ContainsFunc(slices.Concat(c.Network.Read, c.Network.Effect), hosts.MayBePrivate)
}

func (c Config) networkProblem() *problem {
	effect, seen := hosts.ParseRules(c.Network.Effect), map[hosts.Target]bool{}
	return cmp.Or(checkList("network.read", c.Network.Read, maxListItems, checkHost),
		checkList("network.effect", c.Network.Effect, maxListItems, checkHost),
		checkList("registries", c.Registries, maxRegistries, func(key string, r Registry) *problem {
			target := r.Target()
			switch p := r.problem(key); {
			case p != nil:
				return p
			case seen[target]:
				return problemAt(key+".host", "%s is listed twice", target).withFix("keep one entry, since a host gets one secret")
			case effect.Match(target):
				return problemAt(key+".host", "%s is in network.effect too, and a registry is only read", target).withFix("keep it in one list")
			}
			seen[target] = true
			return nil
		}))
}

// problem quotes neither value, because either may be the secret itself.
func (r Registry) problem(key string) *problem {
	address := httpAddress(r.Host)
	switch {
	case r.Host == "":
		return problemAt(key, "the registry has no host").withFix("add one, such as host: npm.example.com")
	case address != nil && address.Scheme == "http":
		return problemAt(key+".host", "the secret would travel in the clear").withFix("write only the host, of a registry that has HTTPS")
	case address != nil:
		return problemAt(key+".host", "a URL is not a host").withFix("write %.80q", address.Host)
	case r.Target().Port == 0:
		return problemAt(key+".host", "this is not one host").withFix(`write npm.example.com or "npm.example.com:8443", with no path, * or range`)
	case r.Secret == "":
		return problemAt(key, "the registry has no secret").withFix("add secret: %sNAME, or list a public host in network.read", secretPrefix)
	case !isSecretName(r.Secret):
		return problemAt(key+".secret", "this is not the name of a variable that a registry may be sent").
			withFix("write %sNAME, and put the secret in that variable", secretPrefix)
	}
	return nil
}

func checkHost(key, entry string) *problem {
	if u, err := url.Parse(entry); err == nil && u.Host != "" {
		return problemAt(key, "a URL is not a host").withFix("write %.80q", u.Host)
	}
	if _, err := hosts.ParseRule(entry); err != nil {
		return problemAt(key, `%.80q is not a host`, entry).withFix(`write example.com, example.com:8443, "*.example.com", an IP address or a CIDR range`)
	}
	return nil
}
