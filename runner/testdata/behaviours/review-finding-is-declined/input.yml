# The agent may disagree. Its decision goes in the report, and the same change is not reviewed twice.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
    presets: {thorough: {intake: false, plan: false, repairs: 2}}
model:
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
    - say: I left it, since the request asks for 42.
  reviewer:
    - say: '{"findings": [{"text": "It should be 43.", "where": "answer.txt:1", "blocking": true}]}'
commands:
  - [run, Make the answer 42., --preset, thorough]
