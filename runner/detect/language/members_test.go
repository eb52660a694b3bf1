package language

import (
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func TestAMemberThatNeedsDockerIsADoubt(t *testing.T) {
	const pom = "<project><dependencies><dependency><groupId>org.testcontainers</groupId></dependency></dependencies></project>"
	const crate = "[dev-dependencies]\ntestcontainers = '1'\n"
	for _, c := range []struct {
		root, rootText, member, memberText string
		doubts                             int
	}{
		{"pom.xml", "<project><modules><module>a</module></modules></project>", "a/pom.xml", pom, 1},
		{"pom.xml", "<project><modules><module>.</module></modules></project>", "a/pom.xml", pom, 0},
		{"settings.gradle", "include 'a'", "a/build.gradle", "testImplementation(libs.testcontainers.redis)", 1},
		{"Cargo.toml", "[workspace]\nmembers = ['crates/*']", "crates/a/Cargo.toml", crate, 1},
		{"Cargo.toml", "[workspace]\nmembers = ['crates/*']", "other/Cargo.toml", crate, 0},
	} {
		files := &source.Files{FS: fstest.MapFS{c.root: {Data: []byte(c.rootText)}, c.member: {Data: []byte(c.memberText)}}}
		if env := Read(files, nil); len(env.Doubts) != c.doubts || c.doubts > 0 && env.Doubts[0].Where != c.member {
			t.Errorf("%s: got %v", c.rootText, env.Doubts)
		}
	}
}

func TestProjectsAmongTestDataAreNotRead(t *testing.T) {
	files := &source.Files{FS: fstest.MapFS{"Cargo.toml": {}, "src/lib.rs": {Data: []byte("// code")}, "tests/xml/a.csproj": {Data: []byte("<")}}}
	if env := Read(files, nil); files.Unreadable != nil || env.PassedOver != nil {
		t.Errorf("got %v, %v", files.Unreadable, env.PassedOver)
	}
}
