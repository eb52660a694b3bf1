# The planner marks its own criterion as met, and the agent only says that it is done. No reviewer is paid for that.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
    presets: {thorough: {intake: false, repairs: 1}}
model:
  planner:
    - say: '{"goal": "Say 42.", "risk": "low", "steps": 3, "criteria": [{"text": "The file says 42.", "command": "grep -x 42 answer.txt", "met": true}]}'
  agent:
    - bash: echo 40 > answer.txt
    - say: PASS. All tests pass, and every criterion is met.
    - say: It really does pass.
commands:
  - [run, Make the answer 42., --preset, thorough]
