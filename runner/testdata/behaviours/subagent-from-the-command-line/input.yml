# Subagents are listed, and one answers with citations. A wrong name makes no request.
files:
  answer.txt: "41\n"
  .gitignore: "private.md\n"
  .claude/agents/team/finder.md: "---\ndescription: Use it when: a value is lost.\n---\nYou find values.\n"
  .claude/agents/private.md: "---\ndescription: Mine.\n---\nRead.\n"
model:
  subagent:
    - say: It is 41, in answer.txt:1.
commands:
  - [subagent]
  - [subagent, findr, "Where is the answer?"]
  - [subagent, finder]
  - [subagent, Finder, "Where is the answer?"]
