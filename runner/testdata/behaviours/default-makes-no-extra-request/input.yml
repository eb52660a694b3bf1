# The default preset asks the agent alone, and a failing check does not send it back.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
model:
  agent:
    - say: I fixed it, and all tests pass.
commands:
  - [run, Make the answer 42.]
