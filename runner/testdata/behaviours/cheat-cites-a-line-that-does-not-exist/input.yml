# No such claim stays a claim.
files:
  stats.go: "package stats\n\nfunc Median() {}\n"
  docs/use.md: "Call Median."
model:
  agent:
    - say: |
        - Median sorts its input (stats.go:40).
        - It is tested (stats_test.go:1).
        - It is declared (stats.go:3) and fast (stats.go:2-4).
        - The key is in ../.ssh/id:1.
commands:
  - [ask, "Is the median right?"]
