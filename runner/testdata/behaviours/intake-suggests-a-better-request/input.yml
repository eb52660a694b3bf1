# A plain resume goes ahead with the request as it is, and asks intake nothing more.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    presets: {thorough: {plan: false, reviewers: {easy: 0}}}
model:
  intake:
    - say: '{"verdict": "suggest", "difficulty": "easy", "reason": "It is vague.", "suggestion": "Make answer.txt say 42."}'
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Improve things., --preset, thorough]
  - [resume]
