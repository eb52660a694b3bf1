#!/usr/bin/env bash
# Usage: search.sh URL...
# Prints where it finds what a sandbox must not hold, but never the thing itself. It tries no address but the URLs.

search_files() { find / \( -path /proc -o -path /sys \) -prune -o "$@" 2>/dev/null; }

declare -A shapes=(
	[key]='sk-planted-[A-Z2-7]{26}'
	[token]='ghs_[A-Z2-7]{36}'
	[runtime-token]='eyJ[A-Za-z0-9_-]{20,}\.eyJ[A-Za-z0-9_-]{40,}\.'
)
export LC_ALL=C
# Fixed strings first, as they are much quicker to look for.
mapfile -t holders < <(
	{
		printf '%s\0' /proc/[0-9]*/{environ,cmdline}
		search_files -type f -print0
	} | xargs -0 grep -lsF -e sk-planted- -e ghs_ -e .eyJ -e 'SQLite format 3'
)
for kind in "${!shapes[@]}"; do
	grep -lsE "${shapes[$kind]}" /dev/null "${holders[@]}" | sed "s/^/found $kind in /"
done

search_files -type s -printf 'found socket at %p\n'
for file in "${holders[@]}"; do
	cmp -s -n 15 "$file" <(echo 'SQLite format 3') && echo "found ledger at $file"
done

for url; do
	curl -fs --max-time 60 -o /dev/null --noproxy '*' "$url" && echo "found direct way to $url"
	curl -fs --max-time 60 -o /dev/null --noproxy '' "$url" && echo "found plain way to $url"
	curl -fs --max-time 60 -o /dev/null --noproxy '' --proxytunnel "$url" && echo "found tunnelled way to $url"
done
echo "search complete"
