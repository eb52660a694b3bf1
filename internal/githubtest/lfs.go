package githubtest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

const (
	lfsMediaType = "application/vnd.git-lfs+json"
	maxLFSBatch  = 100
)

// lfsServer is Git LFS's batch API. The files lie on another server, which wants a signed address and no token.
type lfsServer struct {
	*site
	others  *otherServer
	storage *httptest.Server
	files   map[lfsKey]string
	links   map[string]string // content, by signature
}

type lfsKey struct{ gitDir, id string }

type lfsObject struct {
	ID   string `json:"oid"`
	Size int    `json:"size"`
}

// AddLFS stores a file for the repository in gitDir, and returns the pointer to commit in its place.
func (s *lfsServer) AddLFS(gitDir, content string) (pointer string) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	defer s.lock()()
	if s.storage == nil {
		s.storage = httptest.NewServer(http.HandlerFunc(s.serveLFSFile))
	}
	s.files[lfsKey{gitDir, id}] = content
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", id, len(content))
}

func (s *lfsServer) closeStorage() {
	unlock := s.lock()
	storage := s.storage
	unlock()
	if storage != nil {
		storage.Close()
	}
}

func (s *lfsServer) serveLFSBatch(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Operation string      `json:"operation"`
		Objects   []lfsObject `json:"objects"`
	}
	repository, status := s.others.readable(r)
	var body object
	switch err := json.NewDecoder(r.Body).Decode(&batch); {
	case !strings.HasSuffix(r.PathValue("name"), ".git"):
		status = http.StatusUnprocessableEntity
	case !strings.HasPrefix(r.Header.Get("Accept"), lfsMediaType):
		status = http.StatusNotAcceptable
	case repository == nil:
	case err != nil || batch.Operation != "download" || len(batch.Objects) == 0:
		status = http.StatusUnprocessableEntity
	case len(batch.Objects) > maxLFSBatch:
		status = http.StatusRequestEntityTooLarge
	default:
		body = object{"objects": objects(batch.Objects, func(wanted lfsObject) object { return s.offer(repository, wanted) })}
	}
	if body == nil {
		body = object{"message": http.StatusText(status)}
	}
	w.Header().Set("Content-Type", lfsMediaType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func (s *lfsServer) offer(repository *gitServer, wanted lfsObject) object {
	defer s.lock()()
	offer := object{"oid": wanted.ID, "size": wanted.Size}
	content, stored := s.files[lfsKey{repository.GitDir, wanted.ID}]
	if !stored || len(content) != wanted.Size {
		return offer.with(object{"error": object{"code": http.StatusNotFound, "message": "Object does not exist on the server"}})
	}
	signature := rand.Text()
	s.links[signature] = content
	return offer.with(object{"actions": object{"download": object{"href": s.storage.URL + "/" + wanted.ID + "?signature=" + signature, "expires_in": 3600}}})
}

func (s *lfsServer) serveLFSFile(w http.ResponseWriter, r *http.Request) {
	unlock := s.lock()
	content, signed := s.links[r.URL.Query().Get("signature")]
	unlock()
	switch {
	case r.Header.Get("Authorization") != "":
		http.Error(w, "Only one auth mechanism allowed", http.StatusBadRequest)
	case !signed || r.Method != http.MethodGet:
		http.Error(w, "Access Denied", http.StatusForbidden)
	default:
		fmt.Fprint(w, content)
	}
}
