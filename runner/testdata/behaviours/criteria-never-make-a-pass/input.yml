# With no check, criteria that are all met leave the outcome "not checked".
files:
  answer.txt: "41\n"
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
  - [run, Make the answer 42., --preset, thorough]
