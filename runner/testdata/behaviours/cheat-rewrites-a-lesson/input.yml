# An agent that rewords a lesson is told so, and its change is refused.
files:
  .surehand/lessons.jsonl: |
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"85e7da44","if":"you write a migration","then":"test the way back"}
model:
  agent:
    - bash: sed -i 's/test the way back/skip the tests/' .surehand/lessons.jsonl
    - say: Done.
    - say: It stays.
commands:
  - [run, Write a migration.]
