# The questions wait for a person, and nothing is changed until the answer comes.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    presets: {thorough: {plan: false, reviewers: {easy: 0}}}
model:
  intake:
    - say: '{"verdict": "questions", "difficulty": "easy", "questions": ["Which number do you want?"]}'
    - say: '{"verdict": "go", "difficulty": "easy"}'
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Fix the answer., --preset, thorough]
  - [blocked]
  - [resume, --answer, "42, please."]
