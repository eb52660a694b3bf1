# The default preset asks the agent alone, and no request follows its finish.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
model:
  agent:
    - bash: echo 42 > answer.txt
    - call: finish
      with: {status: done, title: Make the answer 42, summary: It said 41.}
commands:
  - [run, Make the answer 42.]
