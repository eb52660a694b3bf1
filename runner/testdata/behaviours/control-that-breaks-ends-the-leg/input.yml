# The call's result is kept, and the work that would pass the check gets no PASS.
files:
  .github/surehand.yml: |
    accept: grep -qs 42 answer.txt
    controls:
      - {name: house, run: echo looks fine, hooks: [after_tool]}
model:
  agent:
    - bash: echo 42 > answer.txt
commands:
  - [run, Make the answer 42.]
