# A plan that waits, or was denied, is not followed because a resume names another preset.
model:
  intake:
    - say: '{"verdict": "go", "difficulty": "easy"}'
  planner:
    - say: '{"goal": "Remove the README.", "risk": "high", "steps": 3, "criteria": [{"text": "It is gone.", "command": "test ! -e README.md"}]}'
commands:
  - [run, Tidy up., --preset, strict]
  - [resume, --preset, cheap]
  - [deny, ID]
  - [resume, --preset, thorough]
