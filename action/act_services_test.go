//go:build ci && containers

package action_test

import "testing"

const workflowWithPostgres = `on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    services:
      db:
        image: postgres:15
        env: {POSTGRES_USER: shop, POSTGRES_PASSWORD: test, POSTGRES_DB: orders}
        ports: ["5432:5432"]
        options: --health-cmd pg_isready --health-interval 10s
    env: {DB_PASSWORD: test}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: {python-version: "3.13"}
      - run: pip install -r requirements.txt
      - run: python -m pytest
`

// testOfTotal leaves its table behind, so it passes only in a database that no earlier run has used.
const testOfTotal = `import os
from pathlib import Path

from pg8000.native import Connection


def test_total():
    db = Connection("shop", host="localhost", database="orders", password=os.environ["DB_PASSWORD"])
    db.run("CREATE TABLE orders AS SELECT unnest(ARRAY[2, 3]) AS amount")
    assert db.run(Path("total.sql").read_text()) == [[5]]
`

func TestActGivesEachCheckTheDatabaseThatCINames(t *testing.T) {
	p := newActProject(t, files{
		".github/workflows/ci.yml": workflowWithPostgres,
		".gitignore":               "__pycache__\n",
		"requirements.txt":         "pg8000\npytest\n",
		"test_total.py":            testOfTotal,
		"total.sql":                "SELECT max(amount) FROM orders\n",
	}, "accept: python -m pytest", doing("python -m pytest", "sed -i s/max/sum/ total.sql"))

	p.start(map[string]string{"task": "Make the total a sum."}).wait("success", "success", "success")

	wantAll(t, "the agent's own run of the test", p.firstToolAnswer(), "[[3]] == [[5]]")
	pull := p.pullRequest()
	wantAll(t, "the description", pull.Body, "## PASS", "python:3.13")
	if changed := p.git("diff", "--name-only", "main", pull.Head); pull.Draft || changed != "total.sql\n" {
		t.Errorf("draft %v, and the branch changes %q", pull.Draft, changed)
	}
}
