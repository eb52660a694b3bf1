# A reviewer that never gives its findings is not taken for one that found nothing.
files:
  answer.txt: "41\n"
  .github/surehand.yml: |
    accept: grep -q 42 answer.txt
    presets: {thorough: {intake: false, plan: false, repairs: 2}}
model:
  agent:
    - bash: echo 42 > answer.txt
    - say: Done.
  reviewer:
    - say: Looks good.
    - say: Looks good.
    - say: Looks good.
commands:
  - [run, Make the answer 42., --preset, thorough]
