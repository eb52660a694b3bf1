package compose

import (
	"maps"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxValueBytes bounds what variables that name each other can grow to.
const maxValueBytes = 4 << 10

var (
	reference  = text.Pattern(`\$\$|\$([A-Za-z_]\w*)|\$\{([A-Za-z_]\w*)(?:(:?[-?+])((?:[^{}]|\{[^{}]*\})*))?\}`)
	assignment = text.Pattern(`(?m)^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.]*)[ \t]*[=:][ \t]*(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|(.*))`)
	comment    = text.Pattern(`\s+#.*|\s+$`)
)

// variables come from a tracked .env file only, and never from this process.
type variables map[string]string

// readDotEnv returns what a file sets. Its values may name earlier ones, and those of outer.
func readDotEnv(content string, outer variables) variables {
	own, all := variables{}, variables{}
	maps.Copy(all, outer)
	for _, match := range assignment().FindAllStringSubmatch(content, -1) {
		written := strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$$").Replace(match[3]) + comment().ReplaceAllString(match[4], "")
		value, _ := all.expand(written)
		own[match[1]], all[match[1]] = match[2]+value, match[2]+value
	}
	return own
}

// expand fills in variables as Compose does. It names one that has neither a value nor a default.
func (v variables) expand(written string) (value, missing string) {
	size := len(written)
	value = reference().ReplaceAllStringFunc(written, func(found string) string {
		match := reference().FindStringSubmatch(found)
		name, operator := match[1]+match[2], match[3]
		filled, set := v[name]
		set = set && (filled != "" || !strings.HasPrefix(operator, ":"))
		lacking := ""
		switch {
		case found == "$$":
			return "$"
		case strings.HasSuffix(operator, "-") && !set, strings.HasSuffix(operator, "+") && set:
			filled, lacking = v.expand(match[4])
		case !set && !strings.HasSuffix(operator, "+"):
			lacking = name
		}
		size += len(filled)
		if size > maxValueBytes {
			filled, lacking = "", name
		}
		if missing == "" {
			missing = lacking
		}
		return filled
	})
	return value, missing
}
