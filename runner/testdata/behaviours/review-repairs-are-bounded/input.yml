# After its one repair, what the reviewer still finds stays open in the report.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
    presets: {thorough: {intake: false, plan: false, repairs: 1}}
model:
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
    - bash: echo because >> answer.txt
    - say: I added a reason.
  reviewer:
    - say: '{"findings": [{"text": "It gives no reason.", "where": "answer.txt:1", "blocking": true}]}'
    - say: '{"findings": [{"text": "The reason is empty words.", "where": "answer.txt:1", "blocking": true}]}'
commands:
  - [run, Make the answer 42., --preset, thorough]
