# Every stage once. The reviewer starts afresh, and cannot write.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
model:
  intake:
    - say: '{"verdict": "go", "difficulty": "easy"}'
  planner:
    - {call: read, with: {path: answer.txt}}
    - say: |
        Here is the plan.
        ```json
        {"goal": "Say 42.", "non_goals": ["Explaining it."], "constraints": ["One line."], "risk": "Low", "steps": 3,
         "criteria": [{"text": "It is one line.", "command": "cat answer.txt | wc -l | grep -x 1"}]}
        ```
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
  reviewer:
    - bash: echo 43 > answer.txt
    - say: '{"findings": [{"text": "Nothing says why it is 42.", "where": "answer.txt:1", "blocking": false}]}'
commands:
  - [run, Make the answer 42., --preset, thorough]
show: [answer.txt]
