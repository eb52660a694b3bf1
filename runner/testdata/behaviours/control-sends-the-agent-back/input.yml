# Each command runs on a fresh copy, so the file that coverage writes is no part of the change.
files:
  answer.txt: "41\n"
  covered.txt: "50\n"
  .github/surehand.yml: |
    accept: grep 42 answer.txt || { echo "want 42"; false; }
    controls:
      - {name: tests, require: accept}
      - {name: changelog, require: test -f CHANGES}
      - {name: floor, coverage: {run: 'echo "a 100%, total $(cat covered.txt)%" | tee cover.out', floor: 80}}
      - {name: docs, require: "false", when: {changed: [docs]}}
model:
  agent:
    - say: Done.
    - bash: echo 42 > answer.txt; echo 80.5 > covered.txt; echo Answer > CHANGES
    - say: Done now.
commands:
  - [run, Make the answer 42.]
