# The estimate is above the limit, and the person says no.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    models: [{model: compat/scripted, price: {input: 1, output: 1}}]
    presets: {strict: {intake: false, approve_above_usd: 0.02}}
model:
  planner:
    - say: '{"goal": "Say 42.", "risk": "low", "steps": 3, "criteria": [{"text": "The file says 42.", "command": "grep -x 42 answer.txt"}]}'
commands:
  - [run, Make the answer 42., --preset, strict]
  - [deny, ID]
  - [resume]
show: [answer.txt]
