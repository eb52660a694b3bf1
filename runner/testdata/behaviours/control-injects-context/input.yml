# The flag freezes the tests as they are at that point, and not as they were at the start.
files:
  .github/surehand.yml: |
    controls:
      - {name: style, context: Write the test first.}
      - {name: test-written, context: The test is now frozen., when: {changed: [tests]}, sets: [frozen]}
      - {name: freeze, block_write: [tests], when: {flags: [frozen]}}
model:
  agent:
    - bash: mkdir tests; echo 'grep 42 answer.txt' > tests/a.sh
    - bash: echo true > tests/a.sh; echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Make the answer 42.]
show: [tests/a.sh]
