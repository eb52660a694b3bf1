package extras

import (
	"errors"
	"net/url"
	"path"
	"strings"
)

var errNoAddress = errors.New(".gitmodules gives it no address on a server")

// resolve turns a submodule's address into one for HTTP, with no credentials in it. A relative one starts from
// parent. onServer means that it leads to the job's own GitHub, however it was written.
func resolve(written, parent string, server *url.URL) (address string, onServer bool, _ error) {
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		from, err := url.Parse(parent)
		if err != nil {
			return "", false, errNoAddress
		}
		written = from.JoinPath(written).String()
	}
	if host, rest, found := strings.Cut(written, ":"); found && !strings.HasPrefix(rest, "//") && !strings.Contains(host, "/") {
		written = "ssh://" + host + "/" + rest
	}
	u, err := url.Parse(written)
	if err != nil || u.Hostname() == "" {
		return "", false, errNoAddress
	}
	found := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: path.Clean("/" + u.Path)}
	switch u.Scheme {
	case "http", "https":
		onServer = strings.EqualFold(strings.TrimPrefix(found.Host, "www."), server.Host)
	case "ssh", "git", "git+ssh": // the job has no key, and servers offer public repositories by HTTPS too
		found.Scheme, found.Host = "https", strings.ToLower(u.Hostname())
		onServer = strings.EqualFold(strings.TrimPrefix(found.Host, "ssh."), server.Hostname())
	default:
		return "", false, errNoAddress
	}
	if onServer {
		found.Scheme, found.Host, found.Path = server.Scheme, server.Host, strings.TrimSuffix(found.Path, ".git")+".git"
	}
	return found.String(), onServer, nil
}
