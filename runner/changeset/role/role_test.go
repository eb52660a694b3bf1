package role

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for want, names := range map[Role]string{
		Test: `a_test.go test_a.py app/tests.py a.test.ts a.spec.jsx test.js tests/cli.rs src/a/tests.rs src/test/java/TestA.java
			ATests.cs spec/a_spec.rb test/a_test.exs test/a-test.cc t/a.t`,
		Fixture: `testdata/go.mod Tests/util.py test/app.js a/__snapshots__/a.snap a.golden expected.txt internal/testutil/a.go
			src/integrationTest/java/Base.java spec/support/a.rb tests/fixtures/package.json tests/app/src/main/A.java`,
		Settings:     "conftest.py tests/conftest.py jest.config.mjs .mocharc.yml .cargo/config.toml .mvn/jvm.config go.work tox.ini",
		Dependencies: "go.mod Cargo.lock package.json requirements/tests.txt test-requirements.txt test/A.Tests/A.csproj",
		Docs:         "README README.md LICENSE docs/a.png docs/testing.rst tests/README.md",
		Code: `latest.py contest.go test_server.go Contest.java src/main/java/test/AbTest.java src/flask/testing.py spec/api.yaml
			fixtures/load.go answer.txt license.go .github/workflows/test-all.yml docs/conf.py`,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := Of(name); got != want {
				t.Errorf("%s is %s, not %s", name, got, want)
			}
		}
	}
}
