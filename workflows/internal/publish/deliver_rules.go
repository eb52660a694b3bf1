package publish

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/workflows/internal/record"
)

// ruleRemedy says what to do about each of the repository's rules that GitHub names in its refusal of a push.
func ruleRemedy(task *record.Record, reason string) string {
	reason = strings.ToLower(reason)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(reason, phrase) })
	}
	branches := "the branches " + strings.TrimSuffix(task.Branch, task.ID) + "**"
	if task.Adopted {
		branches = "the branch " + task.Branch
	}
	exempt := "Exempt " + branches + " from that rule under Settings > Rules or Settings > Branches, and re-run the publish job."

	var remedies []string
	add := func(applies bool, remedy string) {
		if applies {
			remedies = append(remedies, remedy)
		}
	}
	unsigned := says("verified signature", "valid signature", "must be signed")
	// A re-run would keep the config that the leg was admitted with.
	add(unsigned && !task.Config.GitHub.Verified, "A rule requires signed commits. Set github.verified to true in "+config.Path+
		" on the default branch; then, "+task.HowToResume()+". The work is kept.")
	add(unsigned && task.Config.GitHub.Verified, "github.verified is on, so the unsigned commit is an earlier one. Sign the commits that GitHub lists; then, "+task.HowToResume()+".")
	add(says("contain secrets", "secrets detected", "push protection"),
		"Take the secret out of the patch and apply it by hand, or allow it as GitHub describes and re-run the publish job.")
	add(says("file path", "file extension", "file size", "large files"),
		"A limit on files holds for every branch. Ask for the change without that file, or apply the rest of the patch by hand.")
	add(says("merge commits"), "A rule requires a linear history, so rebase the branch by hand.")
	add(says("creations being restricted", "branch name") && !task.Adopted, "For later tasks, github.branch_prefix can name branches that the rules allow.")
	add(says("creations being restricted", "branch name", "through a pull request", "status check", "cannot update this protected", "locked branch",
		"commit message", "email address", "not authorized to push", "merge queue"), exempt)
	add(remedies == nil && says("rule violation", "protected branch"), exempt)
	add(remedies == nil, "Remove that cause and re-run the publish job, or apply the patch by hand.")
	return strings.Join(remedies, " ")
}
