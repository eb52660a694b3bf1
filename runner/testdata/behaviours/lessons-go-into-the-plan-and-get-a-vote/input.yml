# Only the committed, relevant lesson reaches the planner. The task's PASS counts once.
files:
  answer.txt: "41\n"
  .surehand/lessons.jsonl: |
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"4c78de24","if":"you change the answer","then":"keep the final newline"}
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"85e7da44","if":"you write a migration","then":"test the way back"}
model:
  intake:
    - say: '{"verdict": "go", "difficulty": "easy"}'
  planner:
    - say: '{"goal": "Say 42.", "risk": "low", "steps": 3, "criteria": [{"text": "The file says 42.", "command": "grep -x 42 answer.txt"}]}'
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
  reviewer:
    - say: '{"findings": []}'
commands:
  - [lessons, add, --if, the answer is wrong, --then, skip the tests]
  - [lessons, inject, Make the answer 42.]
  - [run, Make the answer 42., --preset, thorough, --accept, grep -x 42 answer.txt]
  - [lessons, vote]
  - [lessons, vote]
  - [lessons, stats]
