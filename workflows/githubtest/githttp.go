package githubtest

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
)

func (s *Server) routeGit(mux *http.ServeMux) {
	for _, base := range []string{"/" + fullName, "/" + fullName + ".git"} {
		mux.HandleFunc("GET "+base+"/info/refs", func(w http.ResponseWriter, r *http.Request) {
			s.serveGit(w, r, r.URL.Query().Get("service"), "/info/refs")
		})
		for _, service := range []string{"git-upload-pack", "git-receive-pack"} {
			mux.HandleFunc("POST "+base+"/"+service, func(w http.ResponseWriter, r *http.Request) {
				s.serveGit(w, r, service, "/"+service)
			})
		}
	}
}

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request, service, endpoint string) {
	_, token, _ := r.BasicAuth()
	s.mu.Lock()
	granted, known := s.tokens[token]
	s.mu.Unlock()
	switch {
	case !known:
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token. Password authentication is not supported for Git operations.", http.StatusUnauthorized)
	case service != "git-upload-pack" && service != "git-receive-pack":
		http.Error(w, "Please upgrade your git client.", http.StatusForbidden)
	case !granted.allow("contents=read"):
		http.Error(w, "Repository not found.", http.StatusNotFound)
	case service == "git-receive-pack" && !granted.allow("contents=write"):
		http.Error(w, "Write access to repository not granted.", http.StatusForbidden)
	default:
		if err := s.runBackend(w, r, endpoint, granted); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

// runBackend speaks CGI to git by itself, because net/http/cgi refuses the
// chunked bodies in which git sends large pushes.
func (s *Server) runBackend(w http.ResponseWriter, r *http.Request, endpoint string, granted permissions) error {
	// A push that has arrived whole lands, even if its sender has gone.
	cmd := s.gitCommand(context.WithoutCancel(r.Context()),
		"-c", "core.hooksPath="+filepath.Join(s.GitDir, tokenHooks),
		"-c", "core.quotePath=false",
		"-c", "http.receivePack=true",
		"-c", "receive.fsckObjects=true",
		"-c", "receive.autoGC=false",
		"-c", "receive.hideRefs=refs/pull",
		"-c", "uploadpack.allowReachableSHA1InWant=true",
		"-c", "uploadpack.allowFilter=true",
		"http-backend")
	cmd.Env = append(cmd.Env,
		"GIT_HTTP_EXPORT_ALL=1",
		"GIT_PROJECT_ROOT="+filepath.Dir(s.GitDir),
		"PATH_INFO=/"+filepath.Base(s.GitDir)+endpoint,
		"REQUEST_METHOD="+r.Method,
		"QUERY_STRING="+r.URL.RawQuery,
		"CONTENT_TYPE="+r.Header.Get("Content-Type"),
		"HTTP_CONTENT_ENCODING="+r.Header.Get("Content-Encoding"),
		"GIT_PROTOCOL="+r.Header.Get("Git-Protocol"),
		"WORKFLOWS_PERMISSION="+granted["workflows"],
	)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = r.Body, &stderr
	out, runErr := cmd.Output() // git also exits non-zero after a refusal that the client has to read
	reply := bufio.NewReader(bytes.NewReader(out))
	header, err := textproto.NewReader(reply).ReadMIMEHeader()
	if err != nil {
		return fmt.Errorf("git http-backend gave no reply: %v: %s", runErr, &stderr)
	}
	status := http.StatusOK
	if line := header.Get("Status"); line != "" {
		if _, err := fmt.Sscan(line, &status); err != nil {
			return err
		}
	}
	body, _ := io.ReadAll(reply) // from memory
	if endpoint == "/git-receive-pack" {
		// The hook's words are in the reply if the client asked for a side band, else on stderr.
		if refusal := workflowRefusal().Find(append(stderr.Bytes(), body...)); refusal != nil {
			body = replaceReason(body, refusal)
		}
	}
	w.Header().Set("Content-Type", header.Get("Content-Type"))
	w.Header().Set("Cache-Control", "no-cache")
	w.WriteHeader(status)
	_, _ = w.Write(body)
	return nil
}

var workflowRefusal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("refusing to allow a GitHub App .* permission")
})

// replaceReason puts a reason into a push's status report, where GitHub gives
// it and where a hook cannot. The report's packets may lie inside side band 1.
func replaceReason(packets, reason []byte) []byte {
	var out []byte
	for len(packets) >= 4 {
		length, err := strconv.ParseUint(string(packets[:4]), 16, 16)
		if err != nil || length <= 4 || int(length) > len(packets) {
			break
		}
		data := packets[4:length]
		if data[0] == 1 {
			data = append([]byte{1}, replaceReason(data[1:], reason)...)
		} else {
			data = bytes.Replace(data, []byte("pre-receive hook declined"), reason, 1)
		}
		out = fmt.Appendf(out, "%04x%s", len(data)+4, data)
		packets = packets[length:]
	}
	return append(out, packets...)
}
