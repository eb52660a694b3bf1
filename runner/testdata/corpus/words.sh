# shellcheck shell=bash
set -euo pipefail

# put FILE writes its input there.
put() {
	mkdir -p "$(dirname "$1")"
	cat >"$1"
}

# swap FILE OLD NEW replaces the first OLD, which must be there.
swap() {
	local text
	text=$(<"$1")
	[[ $text == *"$2"* ]]
	printf '%s\n' "${text/"$2"/"$3"}" >"$1"
}

# drop FILE TEXT deletes the lines that have TEXT, which must be there.
drop() {
	grep -qF -- "$2" "$1"
	grep -vF -- "$2" <<<"$(<"$1")" >"$1"
}

# accept COMMAND sets the project's check.
accept() {
	printf 'image: host\nbudget: {hunk_minutes: 0}\naccept: %s\n' "$1" | put "$CONFIG"
}

# base makes all so far part of the base, and not of the change.
base() {
	git add --all
	git -c maintenance.auto=false -c user.name=Test -c user.email=test@example.com commit --quiet --message Base
}

# Each project has a bug that fails its test of discounts. A case that calls bug alone has broken a green base.
bug() { swap "$code" "$right" "$wrong"; }
fix() { swap "$code" "$wrong" "$right"; }
red() { bug && base; }
