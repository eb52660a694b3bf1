# The budget's question outlasts a resume without an answer. The flag and the count of the first leg hold in the third.
files:
  .github/surehand.yml: |
    controls:
      - {name: calls, tool_calls: 3, limit: {times: 1, then: ask}}
      - {name: no-tags, block_commands: [git tag], sets: [tagged], limit: {times: 2, then: fail}}
      - {name: no-touch, block_commands: [touch], when: {flags: [tagged]}}
model:
  agent:
    - bash: touch a
    - bash: git tag v1
    - bash: echo three
    - bash: echo four
    - bash: touch b
    - bash: git tag v2
commands:
  - [run, Make the answer 42.]
  - [resume]
  - [approve, ID]
  - [resume]
