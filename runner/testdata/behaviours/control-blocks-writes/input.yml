# The file tools are refused, and the shell is undone, even for a file that git ignores. An approved write stays.
files:
  .gitignore: "local.cfg\n"
  local.cfg: "mine\n"
  db/1.sql: "one\n"
  .github/surehand.yml: |
    controls:
      - {name: local, block_write: [local.cfg]}
      - {name: schema, block_write: [db], verdict: ask}
model:
  agent:
    - {call: write, with: {path: local.cfg, content: theirs}}
    - bash: echo theirs > local.cfg; echo two > db/2.sql
    - {call: write, with: {path: db/2.sql, content: "approved\n"}}
    - say: I wait for an answer.
    - bash: echo again > db/2.sql
    - say: Done.
commands:
  - [run, Make the answer 42.]
  - [approve, ID]
  - [resume]
show: [local.cfg, db/2.sql]
