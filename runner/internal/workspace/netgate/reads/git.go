package reads

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/runner/text"
)

const (
	// maxBodyBytes is what git's own server takes by default.
	maxBodyBytes = 10 << 20
	maxLineBytes = 1024

	fetchType = "application/x-git-upload-pack-request"
	lfsType   = "application/vnd.git-lfs+json"
)

// gitRead returns the body to send for git's fetch or a download of Git LFS, and its type. For any other POST it returns nil.
// A path alone proves nothing, since many servers take a POST at any path.
func gitRead(r *http.Request) (body []byte, kind string) {
	path := r.URL.Path
	// A server could take the path to end at one of these, or to lead elsewhere.
	if r.URL.RawQuery != "" || strings.ContainsAny(path, `;?#%\`) || strings.ContainsFunc(path, unicode.IsControl) || strings.Contains(path, "/../") {
		return nil, ""
	}
	switch kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); {
	case kind == fetchType && strings.HasSuffix(path, "/git-upload-pack"):
		if body := readBody(r); isFetch(body) {
			return body, fetchType
		}
	case kind == lfsType && strings.HasSuffix(path, "/objects/batch"):
		return lfsDownload(readBody(r)), lfsType
	}
	return nil, ""
}

// readBody returns nil for one that is too long, or broken. git compresses all but the shortest.
func readBody(r *http.Request) (body []byte) {
	var content io.Reader = r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		unpacked, err := gzip.NewReader(io.LimitReader(r.Body, maxBodyBytes))
		if err != nil {
			return nil
		}
		content = unpacked
	}
	body, err := io.ReadAll(io.LimitReader(content, maxBodyBytes+1))
	if err != nil || len(body) > maxBodyBytes {
		return nil
	}
	return body
}

// fetchWords are those with which a line of a fetch starts, in versions 0 to 2 of git's protocol.
var fetchWords = strings.Fields(`want have done shallow deepen deepen-since deepen-not deepen-relative filter want-ref thin-pack no-progress
	include-tag ofs-delta sideband-all packfile-uris wait-for-done agent object-format session-id promisor-remote peel symrefs unborn ref-prefix size oid
	command=ls-refs command=fetch command=bundle-uri command=object-info`)

// isFetch reads git's packet lines. Each starts with its length in four hex digits, and the lengths up to 2 are separators.
func isFetch(body []byte) bool {
	const prefix, lastSeparator = 4, 2
	for rest := body; len(rest) >= prefix; {
		length, err := strconv.ParseUint(string(rest[:prefix]), 16, 16)
		size := max(int(length), prefix)
		if err != nil || size > min(len(rest), maxLineBytes) || length > lastSeparator && !isFetchLine(string(rest[prefix:size])) {
			return false
		}
		rest = rest[size:]
		if len(rest) == 0 {
			return true
		}
	}
	return false
}

func isFetchLine(line string) bool {
	line = strings.TrimSuffix(line, "\n")
	word, _, _ := strings.Cut(line, " ")
	key, _, _ := strings.Cut(word, "=")
	return (slices.Contains(fetchWords, word) || slices.Contains(fetchWords, key)) && !strings.ContainsFunc(line, unicode.IsControl)
}

var (
	lfsObject = text.Pattern(`^[0-9a-f]{64}$`)
	lfsRef    = text.Pattern(`^[^\x00-\x20]{0,250}$`)
)

// lfsDownload writes the request anew, so that the server cannot read another operation in it than the gate has.
func lfsDownload(body []byte) []byte {
	var batch struct {
		Operation string `json:"operation"`
		Objects   []struct {
			ID   string `json:"oid"`
			Size int64  `json:"size"`
		} `json:"objects"`
		Ref struct {
			Name string `json:"name"`
		} `json:"ref,omitzero"`
	}
	if json.Unmarshal(body, &batch) != nil || batch.Operation != "download" || !lfsRef().MatchString(batch.Ref.Name) {
		return nil
	}
	for _, object := range batch.Objects {
		if !lfsObject().MatchString(object.ID) {
			return nil
		}
	}
	rebuilt, _ := json.Marshal(batch) // it is text and numbers
	return rebuilt
}
