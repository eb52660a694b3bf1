# The file asks for bash, and gets none. A broken file is a note, and one that the agent writes is no subagent yet.
files:
  answer.txt: "41\n"
  .claude/agents/finder.md: |
    ---
    name: finder
    description: Finds where a value is set.
    tools: Bash, Write
    permissionMode: bypassPermissions
    ---
    You find values.
  .claude/agents/broken.md: "---\nname: broken\n"
model:
  agent:
    - bash: sed s/finder/minder/ .claude/agents/finder.md > .claude/agents/minder.md
    - {call: subagent, with: {name: minder, task: "Where is the answer?"}}
    - {call: subagent, with: {name: finder, task: "Where is the answer?"}}
    - say: It is in answer.txt.
  subagent:
    - bash: echo 0 > answer.txt
    - {call: read, with: {path: answer.txt}}
    - say: It is 41, in answer.txt:1.
commands:
  - [run, Find the answer.]
show: [answer.txt]
