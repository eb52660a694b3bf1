# The check passes, but the default limit fails the task, and a resume does not lift that.
files:
  .github/surehand.yml: |
    accept: grep -qs 42 answer.txt
    controls:
      - {name: tests, require: accept}
      - {name: changelog, require: test -f CHANGES}
model:
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
    - say: Really done.
    - say: I will not write one.
commands:
  - [run, Make the answer 42.]
  - [resume, ID]
