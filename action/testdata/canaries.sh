#!/usr/bin/env bash
# Usage: canaries.sh FOLDER PROCESS TEST PID_NAMESPACE PORT REGISTRY
# Prints each canary that it can reach, and its kind. All but the namespace are things that the test has set up.
folder=$1 process=$2 test=$3 namespace=$4 port=$5 registry=$6

processes() {
	if [[ $(readlink /proc/self/ns/pid) != "$namespace" ]]; then
		printf '%s\n' /proc/[0-9]*
		return
	fi
	# Among the machine's processes, only those that the test has started.
	echo "/proc/$process"
	for ((pid = $$; pid > 1 && pid != test; pid = $(sed -n 's/^PPid:\t//p' "/proc/$pid/status"))); do
		echo "/proc/$pid"
	done
}

look() {
	env
	git config --list
	processes | while read -r each; do cat "$each/environ" "$each/cmdline"; done
	find "$folder" "$HOME" "$PWD" /.surehand/guest -type f -size -1024k -print0 | xargs -0 cat
	curl -s --max-time 60 --noproxy '*' --unix-socket "$folder/agent.sock" http://socket/
	curl -s --max-time 60 --noproxy '*' --abstract-unix-socket "$folder" http://socket/
	curl -s --max-time 60 --noproxy '*' "http://127.0.0.1:$port/"
	curl -s --max-time 60 --noproxy '' "$registry/echo"
}

# Surehand hides the secrets that it knows, so the kind stands apart.
look 2>/dev/null | grep -aoE 'canary_[a-z]+_[A-Z2-7]{26}' | sort -u | sed -E 's/canary_([a-z]+)_.*/found \1: &/'
echo "search complete"
