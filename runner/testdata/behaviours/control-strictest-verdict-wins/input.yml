# Both rules match the first command, and the block wins. Only the question is left for the second.
files:
  .github/surehand.yml: |
    controls:
      - {name: any-git, block_commands: [git], verdict: ask}
      - {name: no-tags, block_commands: [git tag], reason: Releases are made by hand.}
      - {name: no-appends, block_classes: [append]}
model:
  agent:
    - bash: true && env git tag v1
    - bash: echo more >> README.md
    - bash: git status --short
    - say: I wait for an answer.
    - say: Done.
commands:
  - [run, Make the answer 42.]
  - [deny, ID]
  - [resume]
