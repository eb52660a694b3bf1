package githubtest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// maxInlineContent is the size past which the contents API leaves a file's bytes out.
const maxInlineContent = 1 << 20

// gitServer is the git repository, over git's protocol and over REST.
type gitServer struct {
	*site
	access *accessServer
	GitDir string // the bare repository; changes made directly in it pass no hook
	diffs  map[string][]hunk
}

func (s *gitServer) getRef(c call) reply {
	ref := "refs/" + c.PathValue("ref")
	sha := s.refTarget(ref)
	if sha == "" {
		if refs, err := s.git(nil, "for-each-ref", "--count=1"); err == nil && refs == "" {
			return failure(http.StatusConflict, "Git Repository is empty.")
		}
		return notFound()
	}
	kind, err := s.git(nil, "cat-file", "-t", sha)
	if err != nil {
		return broken(err)
	}
	kind = strings.TrimSpace(kind)
	return reply{http.StatusOK, object{
		"ref": ref, "node_id": "REF_" + sha, "url": s.repoAPI() + "/git/" + escapePath(ref),
		"object": object{"type": kind, "sha": sha, "url": s.repoAPI() + "/git/" + kind + "s/" + sha},
	}}
}

type treeEntry struct {
	mode, sha, path string
	size            int
}

// listTree returns the entry at a path, or the entries of a folder that ends in a slash.
func (s *gitServer) listTree(commit, at string) []treeEntry {
	out, _ := s.git(nil, "ls-tree", "-z", "--long", commit, "--", at) // a path that git refuses holds nothing
	var entries []treeEntry
	for line := range strings.SplitSeq(out, "\x00") {
		meta, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(meta); len(fields) == 4 {
			size, _ := strconv.Atoi(fields[3]) // "-" for a folder
			entries = append(entries, treeEntry{mode: fields[0], sha: fields[2], path: name, size: size})
		}
	}
	return entries
}

func (s *gitServer) getContents(c call) reply {
	ref := cmp.Or(c.URL.Query().Get("ref"), defaultBranch)
	commit := s.resolve(ref)
	if commit == "" {
		return failure(http.StatusNotFound, "No commit found for the ref "+ref)
	}
	at := path.Clean(c.PathValue("path"))
	if at != "." {
		entries := s.listTree(commit, at)
		if len(entries) == 0 {
			return notFound()
		}
		if entries[0].mode != "040000" {
			return s.fileContents(commit, entries[0])
		}
	}
	return reply{http.StatusOK, objects(s.listTree(commit, at+"/"), func(entry treeEntry) object { return s.entryObject(commit, entry) })}
}

func (s *gitServer) fileContents(commit string, entry treeEntry) reply {
	file := s.entryObject(commit, entry)
	if entry.mode == "160000" {
		return reply{http.StatusOK, file.with(object{"type": "submodule", "submodule_git_url": "https://example.com/" + escapePath(entry.path)})}
	}
	if entry.size > maxInlineContent {
		return reply{http.StatusOK, file.with(object{"encoding": "none", "content": ""})}
	}
	data, err := s.git(nil, "cat-file", "blob", entry.sha)
	if err != nil {
		return broken(err)
	}
	if entry.mode == "120000" {
		// GitHub follows a link to a plain file of the repository, and describes any other.
		target := s.listTree(commit, path.Join(path.Dir(entry.path), data))
		if len(target) == 1 && strings.HasPrefix(target[0].mode, "100") && !path.IsAbs(data) {
			return s.fileContents(commit, target[0])
		}
		return reply{http.StatusOK, file.with(object{"target": data})}
	}
	return reply{http.StatusOK, file.with(encoded(data))}
}

func (s *gitServer) getBlob(c call) reply {
	sha := c.PathValue("sha")
	if !s.holds("blob", sha) {
		return notFound()
	}
	data, err := s.git(nil, "cat-file", "blob", sha)
	if err != nil {
		return broken(err)
	}
	return reply{http.StatusOK, encoded(data).with(object{"sha": sha, "node_id": "B_" + sha, "size": len(data), "url": s.repoAPI() + "/git/blobs/" + sha})}
}

func encoded(data string) object {
	var lines strings.Builder
	for rest := base64.StdEncoding.EncodeToString([]byte(data)); rest != ""; rest = rest[min(60, len(rest)):] {
		lines.WriteString(rest[:min(60, len(rest))] + "\n")
	}
	return object{"encoding": "base64", "content": lines.String()}
}

func (s *gitServer) entryObject(commit string, entry treeEntry) object {
	kind := cmp.Or(map[string]string{"040000": "dir", "120000": "symlink"}[entry.mode], "file")
	self := s.repoAPI() + "/contents/" + escapePath(entry.path) + "?ref=" + commit
	blob := s.repoAPI() + "/git/blobs/" + entry.sha
	html := s.repoPage() + "/blob/" + commit + "/" + escapePath(entry.path)
	return object{
		"type": kind, "name": path.Base(entry.path), "path": entry.path, "sha": entry.sha, "size": entry.size,
		"url": self, "git_url": blob, "html_url": html, "download_url": nil,
		"_links": object{"self": self, "git": blob, "html": html},
	}
}
