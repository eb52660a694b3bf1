package githubtest

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

func (s *gitServer) serveGit(w http.ResponseWriter, r *http.Request) {
	service := r.URL.Query().Get("service")
	if r.Method == http.MethodPost {
		service = path.Base(r.URL.Path)
	}
	_, token, _ := r.BasicAuth()
	s.mu.Lock()
	granted, known := s.access.tokens[token]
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
		s.runService(w, r, service, granted)
	}
}

// serviceSettings are those in which GitHub differs from git's defaults, and two that only save time.
var serviceSettings = []string{
	"-c", "core.compression=1",
	"-c", "core.fsync=none",
	"-c", "core.quotePath=false",
	"-c", "receive.fsckObjects=true",
	"-c", "receive.autoGC=false",
	"-c", "receive.hideRefs=refs/pull",
	"-c", "uploadpack.allowReachableSHA1InWant=true",
	"-c", "uploadpack.allowFilter=true",
}

// runService starts git's service itself, since `git http-backend` would add two processes to each request.
func (s *gitServer) runService(w http.ResponseWriter, r *http.Request, service string, granted permissions) {
	args := slices.Concat(serviceSettings, []string{"-c", "core.hooksPath=" + filepath.Join(s.GitDir, tokenHooks),
		strings.TrimPrefix(service, "git-"), "--stateless-rpc", "."})
	protocol, kind := r.Header.Get("Git-Protocol"), "result"
	var stdout, stderr bytes.Buffer
	if r.Method != http.MethodPost {
		args, kind = append(args, "--advertise-refs"), "advertisement"
		if !strings.Contains(protocol, "version=2") {
			greeting := "# service=" + service + "\n"
			fmt.Fprintf(&stdout, "%04x%s0000", len(greeting)+4, greeting)
		}
	} else if r.Header.Get("Content-Type") != "application/x-"+service+"-request" {
		http.Error(w, "Unsupported media type.", http.StatusUnsupportedMediaType)
		return
	}
	body, err := decompressed(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// A push that has arrived whole lands, even if its sender has gone.
	cmd := s.gitCommand(context.WithoutCancel(r.Context()), args...)
	cmd.Env = append(cmd.Env, "GIT_PROTOCOL="+protocol, "WORKFLOWS_PERMISSION="+granted["workflows"])
	cmd.Stdin, cmd.Stdout, cmd.Stderr = body, &stdout, &stderr
	// Git also exits non-zero after a refusal that the client has to read.
	if err := cmd.Run(); cmd.ProcessState == nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	reply := stdout.Bytes()
	if service == "git-receive-pack" {
		// The hook's words are in the reply if the client asked for a side band, else on stderr.
		if refusal := regexp.MustCompile(workflowRefusal).Find(append(stderr.Bytes(), reply...)); refusal != nil {
			reply = replaceReason(reply, refusal)
		}
	}
	w.Header().Set("Content-Type", "application/x-"+service+"-"+kind)
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = w.Write(reply)
}

func decompressed(r *http.Request) (io.Reader, error) {
	if r.Header.Get("Content-Encoding") == "gzip" {
		return gzip.NewReader(r.Body)
	}
	return r.Body, nil
}

const workflowRefusal = "refusing to allow a GitHub App .* permission"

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

// FailPushes answers the next pushes to refs that begin with prefix as GitHub does when it has a fault of its own: with
// status 200, and a report that gives this reason. With applied, the ref moves all the same. It counts all such pushes.
func (s *Server) FailPushes(prefix string, times int32, reason string, applied bool) *atomic.Int32 {
	var seen atomic.Int32
	command := regexp.MustCompile(`[0-9a-f]{40} [0-9a-f]{40} (` + regexp.QuoteMeta(prefix) + `[^\x00\s]*)`)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			next.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body) // git refuses what is cut short
		r.Body = io.NopCloser(bytes.NewReader(body))
		found := command.FindSubmatch(body)
		if found == nil || seen.Add(1) > times {
			next.ServeHTTP(w, r)
			return
		}
		if applied {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		packet := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
		w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		fmt.Fprint(w, packet("\x01"+packet("unpack ok\n")+packet(fmt.Sprintf("ng %s %s\n", found[1], reason))+"0000"), "0000")
	})
	return &seen
}
