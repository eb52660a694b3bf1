package testrun

import (
	"path"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// jvm reads whether Maven or Gradle could compile. Their tests come as JUnit XML.
type jvm struct{ tally }

var jvmUnbuilt = text.Pattern(`^(\[ERROR\] (COMPILATION ERROR|Failed to execute goal \S+:(testCompile|test-compile|compile) )|Execution failed for task '\S*:compile\w+')`)

func (j *jvm) line(line string) {
	if jvmUnbuilt().MatchString(line) {
		j.didNotBuild(Everything)
	}
}

// classFile finds a class's source where Maven and Gradle keep it by convention.
func (c *checkout) classFile(project, class string) string {
	outer, _, _ := strings.Cut(class, "$")
	for _, language := range [][2]string{{"java", ".java"}, {"kotlin", ".kt"}, {"groovy", ".groovy"}, {"scala", ".scala"}} {
		if name := path.Join(project, "src/test", language[0], strings.ReplaceAll(outer, ".", "/")+language[1]); c.kinds[language[1]] && c.has(name) {
			return name
		}
	}
	return ""
}
