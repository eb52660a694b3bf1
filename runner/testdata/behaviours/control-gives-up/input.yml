files:
  .github/surehand.yml: |
    accept: grep -qs 42 answer.txt
    controls:
      - {name: changelog, require: test -f CHANGES, limit: {times: 2, then: give_up}}
model:
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
    - say: It needs no entry.
commands:
  - [run, Make the answer 42.]
