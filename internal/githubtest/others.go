package githubtest

import (
	"net/http"
	"path"
	"path/filepath"
	"strings"
)

// otherServer has further repositories, such as submodules. A job's token is nobody to them.
type otherServer struct {
	*site
	main   *gitServer
	public map[string]*gitServer // by OWNER/NAME
}

// AddRepository creates an empty repository OWNER/NAME, and returns its bare git directory. No token can read a private one.
func (s *otherServer) AddRepository(name string, public bool) (gitDir string, _ error) {
	other := &gitServer{site: s.site, GitDir: filepath.Join(s.main.GitDir, "..", "..", name+".git")}
	defer s.lock()()
	if public {
		s.public[strings.ToLower(name)] = other
	}
	return other.GitDir, other.initRepository()
}

// readable finds the repository in a request's path. If the request may not read it, the status says so.
func (s *otherServer) readable(r *http.Request) (_ *gitServer, status int) {
	name := strings.ToLower(r.PathValue("owner") + "/" + strings.TrimSuffix(r.PathValue("name"), ".git"))
	_, token, signed := r.BasicAuth()
	defer s.lock()()
	granted, known := s.main.access.tokens[token]
	switch {
	case signed && !known, !signed && s.public[name] == nil:
		return nil, http.StatusUnauthorized
	case name == fullName && granted.allow("contents=read"):
		return s.main, http.StatusOK
	case s.public[name] == nil:
		return nil, http.StatusNotFound
	}
	return s.public[name], http.StatusOK
}

func (s *otherServer) serveOther(w http.ResponseWriter, r *http.Request) {
	switch other, status := s.readable(r); {
	case status == http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", status)
	case other == nil:
		http.Error(w, "Repository not found.", status)
	case path.Base(r.URL.Path) != "git-upload-pack" && r.URL.Query().Get("service") != "git-upload-pack":
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
	default:
		other.runService(w, r, "git-upload-pack", nil)
	}
}
