# The script acts at all four hooks, and keeps the events in a file outside the repository.
files:
  rule.sh: |
    event=$(tee -a ../events.jsonl)
    echo "this is no verdict" >&2
    case $event in
      *'"hook":"start"'*) echo '{"decision": "allow", "reason": "It is Friday."}' ;;
      *before_tool*wrong41*) echo '{"decision": "block", "reason": "41 is wrong.", "flags": ["guessed"]}' ;;
      *after_tool*) echo '{"decision": "allow", "reason": "Noted."}' ;;
      *'"hook":"stop"'*guessed*) echo '{"decision": "ask", "reason": "It guessed once."}' ;;
      *) echo '{"decision": "allow"}' ;;
    esac
  .github/surehand.yml: |
    accept: grep -qs 42 answer.txt
    protect: [rule.sh]
    controls:
      - {name: house, run: bash rule.sh, hooks: [start, before_tool, after_tool, stop]}
model:
  agent:
    - bash: echo wrong41 > answer.txt
    - bash: echo 42 > answer.txt
    - say: Done.
commands:
  - [run, Make the answer 42.]
  - [approve, ID]
  - [resume]
show: [../events.jsonl]
