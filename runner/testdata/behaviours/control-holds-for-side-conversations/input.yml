# The planner cannot read the file, and its criteria are not run. Neither counts towards the agent's limit.
files:
  key.txt: "swordfish\n"
  .github/surehand.yml: |
    presets: {default: {plan: true}}
    controls:
      - {name: secrets, block_read: [key.txt], limit: {times: 1, then: fail}}
      - {name: no-sort, block_commands: [sort], verdict: ask}
model:
  planner:
    - {call: read, with: {path: key.txt}}
    - {call: grep, with: {pattern: swordf}}
    - say: '{"goal": "Say 42.", "risk": "low", "steps": 1, "criteria": [{"text": "Key.", "command": "cat key.txt"}, {"text": "Sorted.", "command": "sort answer.txt"}]}'
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Make the answer 42.]
