#!/bin/sh
# What GitHub refuses in a push that was made with a token.

# A workflow file may only arrive if a branch already has it, with the same path and bytes.
on_some_branch() {
	blob=$(git rev-parse -q --verify "$1:$2") || return 1
	for tip in $(git for-each-ref --format='%(objectname)' refs/heads); do
		[ "$(git rev-parse -q --verify "$tip:$2")" = "$blob" ] && return 0
	done
	return 1
}

# The new tip is also compared with the old one, or for a new ref with the default branch. So a branch that is cut from
# an old base can be refused, and so can a merge of one.
changed_workflows() {
	git log --format= --name-only --no-renames "$2" --not --all -- .github/workflows
	case $1 in
	*[!0]*) git diff --name-only --no-renames --diff-filter=AM "$1" "$2" -- .github/workflows ;;
	*) git diff --name-only --no-renames --diff-filter=AM HEAD "$2" -- .github/workflows 2>/dev/null ;;
	esac
}

refusals() {
	git rev-list --objects "$2" --not --all |
		git cat-file --batch-check='%(objecttype) %(objectsize) %(rest)' |
		awk '$1 == "blob" && $2 > 104857600 {
			size = $2 / 1048576; sub(/^blob [0-9]+ /, "")
			printf "error: File %s is %.2f MB; this exceeds GitHub\047s file size limit of 100.00 MB\n", $0, size
			print "error: GH001: Large files detected. You may want to try Git Large File Storage - https://git-lfs.github.com."
		}'
	[ "$WORKFLOWS_PERMISSION" = write ] && return
	changed_workflows "$1" "$2" | while IFS= read -r path; do
		on_some_branch "$2" "$path" && continue
		printf 'refusing to allow a GitHub App to create or update workflow `%s` without `workflows` permission\n' "$path"
		break
	done
}

# A ruleset can require signatures on every branch.
unsigned() {
	[ "${1#refs/heads/}" != "$1" ] && [ "$(git config rules.signatures)" = true ] || return 0
	for commit in $(git rev-list "$2" --not --branches); do
		git cat-file commit "$commit" | grep -q '^gpgsig ' && continue
		printf 'error: GH013: Repository rule violations found for %s.\n\n- Commits must have verified signatures.\n  Found 1 violation:\n\n  %s\n' "$1" "$commit"
		break
	done
}

status=0
while read -r old new ref; do
	case $new in *[!0]*) ;; *) continue ;; esac
	refused=$(unsigned "$ref" "$new"; refusals "$old" "$new")
	if [ -n "$refused" ]; then
		printf '%s\n' "$refused" >&2
		status=1
	fi
done
exit $status
