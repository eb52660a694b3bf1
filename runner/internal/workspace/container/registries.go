package container

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"github.com/moby/moby/api/types/registry"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/hosts"
	"github.com/surehand-dev/surehand/runner/internal/workspace/netgate/registries"
)

type loginsKey struct{}

// WithLogins gives the config's logins to each pull under ctx, be it of an image, a parent, a toolchain or a service.
func WithLogins(ctx context.Context, logins registries.Logins) context.Context {
	return context.WithValue(ctx, loginsKey{}, logins)
}

// configuredLogin returns the config's login for the image's own registry, as the engine takes it, or "".
func configuredLogin(ctx context.Context, engine *client.Client, image string) (string, error) {
	logins, _ := ctx.Value(loginsKey{}).(registries.Logins)
	host := registryOf(image)
	target, _ := hosts.ParseAuthority(host, "443") // what is no host has no login
	login := logins.For(target)
	if login == nil {
		return "", nil
	}
	info, err := engine.Info(ctx, client.InfoOptions{})
	if err != nil {
		return "", err
	}
	if takesAsInsecure(ctx, info.Info.RegistryConfig, host, target) {
		return "", fault.WithFix(fmt.Errorf("the engine does not verify TLS for %s, so it is not given %s", host, login.Variable),
			"take the host off the engine's insecure registries, or pull the image yourself first")
	}
	// A registry that takes a token as the password wants some name with it.
	return encodeLogin(registry.AuthConfig{Username: cmp.Or(login.User, "token"), Password: login.Password}, host), nil
}

// takesAsInsecure reports whether the engine would accept a bad certificate from host, or fall back on plain HTTP.
func takesAsInsecure(ctx context.Context, settings *registry.ServiceConfig, host string, target hosts.Target) bool {
	if settings == nil {
		return false
	}
	for _, name := range []string{host, target.Host} {
		if index := settings.IndexConfigs[name]; index != nil && !index.Secure {
			return true
		}
	}
	if len(settings.InsecureRegistryCIDRs) == 0 {
		return false
	}
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", target.Host) // then the engine cannot place it in a range either
	return slices.ContainsFunc(addrs, func(addr netip.Addr) bool {
		return slices.ContainsFunc(settings.InsecureRegistryCIDRs, func(within netip.Prefix) bool { return within.Contains(addr.Unmap()) })
	})
}
