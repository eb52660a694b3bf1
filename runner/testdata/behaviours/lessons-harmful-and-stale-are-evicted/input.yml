# Results from GitHub vote. The third failure makes one lesson harmful, a pass keeps one fresh, and one has gone stale.
files:
  .surehand/lessons.jsonl: |
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"4c78de24","if":"you change the answer","then":"keep the final newline"}
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"85e7da44","if":"you write a migration","then":"test the way back"}
    {"schema":"lessons/v1","op":"add","date":"2020-01-01","id":"6bcaf8b5","if":"the answer is cached","then":"delete the cache"}
    {"schema":"lessons/v1","op":"vote","date":"2020-01-02","task":"one","outcome":"fail","lessons":["6bcaf8b5"]}
    {"schema":"lessons/v1","op":"vote","date":"2020-01-03","task":"two","outcome":"fail","lessons":["6bcaf8b5"]}
  fail.json: '{"schema": "result/v1", "task": "three", "outcome": "fail", "ended": "clean", "plan": {"risk": "low", "lessons": ["6bcaf8b5"]}}'
  pass.json: '{"schema": "result/v1", "task": "four", "outcome": "pass", "ended": "clean", "plan": {"risk": "low", "lessons": ["4c78de24"]}}'
  unchecked.json: '{"schema": "result/v1", "task": "five", "outcome": "not_checked", "ended": "clean", "plan": {"risk": "low", "lessons": ["85e7da44"]}}'
commands:
  - [lessons, vote, fail.json, README.md]
  - [lessons, vote, fail.json, fail.json, pass.json, unchecked.json]
  - [lessons, stats]
  - [lessons, evict, --stale-days, "0"]
  - [lessons, evict]
  - [lessons, evict]
  - [lessons, evict, nothing]
  - [lessons, evict, "4c78de24"]
  - [lessons, stats]
show: [.surehand/.gitattributes]
