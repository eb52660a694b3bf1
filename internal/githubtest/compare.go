package githubtest

import (
	"net/http"
	"strings"
)

// compare gives the merge base and the counts. It lists no commits or files.
func (s *gitServer) compare(c call) reply {
	base, head, _ := strings.Cut(c.PathValue("basehead"), "...")
	var shas []string
	for _, name := range []string{base, head} {
		sha, err := s.git(nil, "rev-parse", "--verify", "--end-of-options", name+"^{commit}")
		if err != nil {
			return notFound()
		}
		shas = append(shas, strings.TrimSpace(sha))
	}
	fork, err := s.git(nil, "merge-base", shas[0], shas[1])
	if err != nil {
		return failure(http.StatusNotFound, "No common ancestor between "+base+" and "+head+".")
	}
	sides, err := s.git(nil, "rev-list", "--left-right", shas[0]+"..."+shas[1])
	if err != nil {
		return broken(err)
	}
	ahead, behind := strings.Count(sides, ">"), strings.Count(sides, "<")
	status := [2][2]string{{"identical", "behind"}, {"ahead", "diverged"}}[min(ahead, 1)][min(behind, 1)]
	api := s.repoAPI() + "/compare/" + shas[0] + "..." + shas[1]
	return reply{http.StatusOK, object{
		"url": api, "status": status, "ahead_by": ahead, "behind_by": behind, "total_commits": ahead, "commits": []object{},
		"base_commit": s.commitObject(shas[0]), "merge_base_commit": s.commitObject(strings.TrimSpace(fork)),
	}.links(api, "html permalink diff patch")}
}

func (s *gitServer) commitObject(sha string) object {
	api := s.repoAPI() + "/commits/" + sha
	shown, _ := s.git(nil, "log", "-1", "--format=%T %B", sha) // the caller has found the commit
	tree, message, _ := strings.Cut(shown, " ")
	return object{
		"sha": sha, "node_id": "C_" + sha, "url": api, "parents": []object{}, "author": nil, "committer": nil,
		"commit": object{
			"url": api, "message": message, "comment_count": 0, "author": nil, "committer": nil,
			"tree": object{"sha": tree, "url": s.repoAPI() + "/git/trees/" + tree},
		},
	}.links(api, "html comments")
}
