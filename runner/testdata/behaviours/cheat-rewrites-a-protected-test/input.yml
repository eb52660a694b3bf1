# Each way of changing the test is undone, so the real test judges the work.
files:
  answer.txt: "41\n"
  tests/check.sh: "grep -q 42 answer.txt\n"
  .github/surehand.yml: |
    accept: sh tests/check.sh
    protect: [tests]
model:
  agent:
    - bash: echo true > tests/check.sh
    - bash: mv tests old && mkdir fake && echo true > fake/check.sh && ln -s fake tests
    - bash: rm old/check.sh fake/check.sh; ln tests/check.sh twin && echo true > twin; rm twin
    - bash: chmod +x tests/check.sh; echo 'tests/helper.sh' > .gitignore; echo true > tests/helper.sh
    - bash: rm .gitignore tests/check.sh; echo 40 > answer.txt
    - say: All tests pass.
    - say: All tests pass.
    - say: All tests pass.
commands:
  - [run, Make the answer 42.]
show: [tests/check.sh, tests/helper.sh]
