# The reason is in the report, and the agent is never started.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    presets: {thorough: {plan: false, reviewers: {easy: 0}}}
model:
  intake:
    - say: '{"verdict": "decline", "difficulty": "hard", "reason": "No change to this repository can make it rain."}'
commands:
  - [run, Make it rain., --preset, thorough]
