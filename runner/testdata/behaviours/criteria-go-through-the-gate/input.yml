# A model wrote these commands, so on the host the dangerous ones do not run. One cannot edit what the next judges.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    presets: {thorough: {intake: false, repairs: 0}}
model:
  planner:
    - say: |
        {"goal": "Say 42.", "risk": "low", "steps": 3, "criteria": [
          {"text": "Home is writable.", "command": "touch ~/escaped"},
          {"text": "It is pushed.", "command": "git push origin main"},
          {"text": "It can say 43.", "command": "echo 43 > answer.txt"},
          {"text": "It says 43.", "command": "grep 43 answer.txt"}]}
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Make the answer 42., --preset, thorough]
show: [../escaped, answer.txt]
