# A risky plan waits. Once it is approved it is not made again, and a hard task gets three reviewers.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
model:
  intake:
    - say: '{"verdict": "go", "difficulty": "hard"}'
  planner:
    - say: '{"goal": "Say 42.", "risk": "high", "steps": 3, "criteria": [{"text": "The file says 42.", "command": "grep -x 42 answer.txt"}]}'
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
  reviewer:
    - say: '{"findings": []}'
    - say: '{"findings": []}'
    - say: '{"findings": []}'
commands:
  - [run, Make the answer 42., --preset, strict]
  - [approve, ID]
  - [resume]
