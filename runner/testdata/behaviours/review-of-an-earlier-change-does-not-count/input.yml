# The work goes on under a preset without reviewers. The report does not pass the old review off as one of the new change.
files:
  .github/surehand.yml: |
    accept: grep -qs 42 answer.txt
    budget: {steps: 2}
    presets: {thorough: {intake: false, plan: false}}
model:
  agent:
    - bash: echo 420 > answer.txt
    - say: Done.
    - bash: echo 42 > answer.txt
    - say: I took the zero out.
  reviewer:
    - say: '{"findings": [{"text": "It says 420.", "blocking": true}]}'
commands:
  - [run, Make the answer 42., --preset, thorough]
  - [resume, --preset, default]
