# Each part continues the same conversation, so its prefix is cached, and cannot split again.
files:
  stats.go: "package stats\n\nfunc Median() {}\n"
  docs/use.md: "Call Median."
model:
  agent:
    - {call: split, with: {questions: ["What does the code do?", "What do the docs say?"]}}
    - {call: split, with: {questions: [a, b]}}
    - say: It declares Median (stats.go:3).
    - say: They say to call it (docs/use.md:1).
    - say: The code declares Median (stats.go:3). The docs say to call it (docs/use.md:1).
commands:
  - [ask, "What is this project?"]
