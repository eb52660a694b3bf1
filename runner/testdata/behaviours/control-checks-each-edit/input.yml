# The check follows an edit by any tool, and no call that changes nothing.
files:
  .github/surehand.yml: |
    controls:
      - {name: no-todo, after_edit: "! grep -Hn TODO answer.txt"}
model:
  agent:
    - {call: write, with: {path: answer.txt, content: "TODO\n"}}
    - bash: cat answer.txt
    - bash: echo 'TODO 42' > answer.txt
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Make the answer 42.]
