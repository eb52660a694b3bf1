# An answer is read-only, and each citation is looked up at the commit.
files:
  stats.go: "package stats\n\nfunc Median() {}\n"
  docs/use.md: "Call Median."
model:
  agent:
    - bash: rm stats.go
    - {call: read, with: {path: stats.go}}
    - say: In one place. Median is an empty function (stats.go:1-3). The manual mentions it, in `docs/use.md:1`.
commands:
  - [ask, "Where is the median?"]
show: [stats.go]
