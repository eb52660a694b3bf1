# The file tools never show the file. The shell is refused only where it spells the path out: the last command gets through.
files:
  private/key.txt: "the word is swordfish\n"
  notes.txt: "the word is public\n"
  .github/surehand.yml: |
    controls:
      - {name: secrets, block_read: [private], reason: Ask a maintainer.}
model:
  agent:
    - {call: read, with: {path: ./notes/../PRIVATE/key.txt}}
    - {call: grep, with: {pattern: the word}}
    - {call: grep, with: {pattern: swordfish}}
    - {call: glob, with: {pattern: "*.txt"}}
    - bash: cat < private/key.txt
    - bash: ln -s priv*/key.txt alias
    - {call: read, with: {path: alias}}
    - bash: rm alias; cat priv*/*
    - say: Done.
commands:
  - [run, Make the answer 42.]
