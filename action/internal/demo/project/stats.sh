# median prints the middle value of its arguments.
median() {
  printf '%s\n' "$@" | sort | sed -n "$(( ($# + 1) / 2 ))p"
}
