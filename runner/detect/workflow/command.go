package workflow

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// role says where a command belongs.
type role int

const (
	// arranging and installing belong to setup. The first only moves files, so it suits any test command.
	arranging role = iota + 1
	installing
	// building and migrating belong to the check, which has changed code and fresh services.
	building
	migrating
	runsTests
)

// command is a simple command of a job.
type command struct {
	// line is for a shell, and words are what the program gets.
	line       string
	words      []string
	dir, where string
	own        value
	role       role
	language   source.Language
	// flaw says why a test command cannot be the check.
	flaw string
}

var (
	idleCommand = text.Pattern(`^(?:echo|printf|ls|cat|pwd|env|printenv|set|shopt|which|type|command|true|:|exit|sleep|date|unset|break|continue|df|free|uname|nproc|id|tee|grep|head|tail|` +
		`sort|wc|\[|test|tree|ulimit|trap|pg_isready|lscpu|(?:apt|apt-get) (?:-\S+ )*(?:update|clean)|git (?:status|diff|log|show)|go env|bundle env|rustup show|` +
		`(?:\S+ -m |uv )?pip3? (?:list|freeze|show)|npm (?:ls|list|config set (?:loglevel|fund|audit))|dotnet --info)(?: |$)|^\S+(?: \S+)? (?:--?version|version|-V)$|^\S+ -v+V?$`)
	dockerCommand  = text.Pattern(`^(?:docker|docker-compose|podman)$`)
	sourcesCommand = text.Pattern(`add-apt-repository|apt-add-repository|apt-key|sources\.list\.d|dpkg --add-architecture`)
	browserCommand = text.Pattern(`(?:playwright|cypress|puppeteer)\S* install|puppeteer/install`)
	fileCommand    = text.Pattern(`^(?:cp|mkdir|touch|chmod)(?: [\w.+-][\w./+-]*\*?[\w.]*)+$|^(?:source|\.) [\w./-]+/bin/activate$|^git config --global user\.`)
	schemaCommand  = text.Pattern(`\bdb:(?:create|setup|prepare|migrate|reset|schema:load|structure:load|test:prepare)\b|^mix (?:ecto|test)\.(?:create|setup|migrate)\b|` +
		`\balembic upgrade\b|\bprisma (?:db push|migrate deploy)\b|(?:manage\.py|artisan) migrate\b|^(?:psql|createdb|createuser|mysql) `)
	// launcher matches the words that may stand before a script's path.
	launcher = text.Pattern(`^(?:bash|sh|source|\.|uv|poetry|pipenv|pdm|run|bundle|exec|-\S+)$`)
	shebang  = text.Pattern(`^#!.*\b(?:ba)?sh\b`)
)

// command sorts a simple command into what is taken and what is passed over. output is the file that it writes to.
func (s *script) command(c command, output string) {
	plain := strings.Join(c.words, " ")
	s.otherSources = s.otherSources || sourcesCommand().MatchString(plain+output)
	switch {
	case idleCommand().MatchString(plain) && (output == "" || strings.HasPrefix(output, "GITHUB_")):
	case (c.words[0] == "apt-get" || c.words[0] == "apt") && slices.Contains(c.words, "install"):
		s.aptInstall(c.words)
	case s.startsServers(c.dir, c.words):
	case dockerCommand().MatchString(c.words[0]):
		s.docker(c)
	case browserCommand().MatchString(plain):
		s.foreign = true
		s.skip(c, "installs browsers")
	case c.words[0] == "rustup":
		s.rustup(c.words)
	default:
		s.take(c, plain, output)
	}
}

// rustup notes the version that a job chooses. The image brings the toolchain.
func (s *script) rustup(words []string) {
	if i := slices.IndexFunc(words, plainVersion().MatchString); i > 0 {
		s.toolchain(source.Toolchain{Language: source.Rust, Version: words[i], From: s.from})
	}
	s.foreign = s.foreign || slices.ContainsFunc(words, unusual().MatchString)
}

// skip names a command that is passed over. Inside a script file only the script is named.
func (s *script) skip(c command, reason string) {
	if s.depth == 0 {
		s.passOver("%s %s", shown(c.line), reason)
	}
}

func (s *script) take(c command, plain, output string) {
	var kind language.Kind
	c.language, kind = language.Recognize(s.files, strings.TrimSuffix(c.dir, unknownMark), c.words)
	c.role = s.roleOf(c, kind, plain)
	c.flaw = s.scriptFile(&c)
	switch {
	case kind == language.Publish || kind == language.Lint:
		s.refused = map[language.Kind]string{language.Publish: "publishes or deploys", language.Lint: "lints"}[kind]
		s.skip(c, s.refused)
		return
	case strings.Contains(c.line+c.own.String(), secretMark):
		c.flaw = "needs a secret"
	case c.flaw != "":
	case language.HidesFailure(s.files, c.dir, c.words):
		c.role, c.flaw = runsTests, "would pass even if its tests failed"
	case c.role == 0:
		c.flaw = "is not known to install, build or test"
	case output != "" && c.role != runsTests:
		c.flaw = "writes its output to a file"
	case !isKnown(c.dir):
		c.flaw = "runs in a folder that is not known to be in the repository"
	case !isKnown(c.line):
		c.flaw = "depends on a value that only a run on GitHub has"
	case s.unsure:
		c.flaw = "is in a loop, a pipe or a condition that cannot be decided"
	case c.role == runsTests:
		c.flaw = s.flawOfTest(c)
	case c.role == installing:
		c.flaw = s.flawOfInstall(c)
	}
	if c.flaw != "" {
		s.gaps = s.gaps || c.role != runsTests
		s.skip(c, c.flaw)
		s.leavesUnprepared(c)
	}
	if c.role == runsTests && s.depth == 0 && !s.tested() {
		s.env = s.env.plus(c.own)
	}
	switch {
	case c.role == runsTests || c.flaw == "" && !s.tested():
		s.commands = append(s.commands, c)
	case c.role == installing || c.role == building:
		s.distrust(c.language)
	case c.flaw == "":
		s.skip(c, "comes after the tests")
	}
}

func (s *script) roleOf(c command, kind language.Kind, plain string) role {
	last := c.words[len(c.words)-1]
	switch {
	case kind == language.Test:
		return runsTests
	case schemaCommand().MatchString(plain):
		return migrating
	case !fileCommand().MatchString(plain) || strings.Contains(plain, ".."):
		return map[language.Kind]role{language.Install: installing, language.Build: building}[kind]
	case c.words[0] == "cp" && !s.matchesFiles(c.dir, c.words[len(c.words)-2]), c.words[0] == "chmod" && !s.matchesFiles(c.dir, last):
		return 0
	case s.textOf(inside(c.dir, last)) != "":
		// A tracked file that setup changed would be put back.
		return building
	}
	return arranging
}

func (t *trace) matchesFiles(dir, pattern string) bool {
	found, err := fs.Glob(t.files, inside(dir, pattern))
	return err == nil && len(found) > 0
}

// scriptFile looks into the shell script that c runs, if it runs one of the repository's. It takes the script's
// packages, gives c the role of what the script does, and says why it could not run in a sandbox.
func (s *script) scriptFile(c *command) (flaw string) {
	i := slices.IndexFunc(c.words, func(word string) bool { return !launcher().MatchString(word) })
	if i < 0 || !strings.ContainsAny(c.words[i], "./") || slices.Contains([]string{"gradlew", "mvnw"}, path.Base(c.words[i])) {
		return ""
	}
	code := s.textOf(inside(c.dir, c.words[i]))
	if code == "" || !shebang().MatchString(code) && path.Ext(c.words[i]) != ".sh" {
		return ""
	}
	if s.depth >= maxNesting {
		s.refused = "is nested too deep"
		return s.refused
	}
	inner, before, refusedBefore := *s, len(s.commands), s.refused
	inner.depth, inner.local, s.refused = s.depth+1, value{}, ""
	inner.read(code)
	c.role = 0
	for _, found := range s.commands[before:] {
		if found.role > c.role {
			c.role, c.language = found.role, found.language
		}
		flaw = cmp.Or(flaw, found.flaw)
	}
	s.commands = s.commands[:before]
	if reason := cmp.Or(s.refused, beyondSandbox(code)); reason != "" {
		s.refused = reason
		return "is a script that " + reason
	}
	s.refused = refusedBefore
	return flaw
}

var needsMore = text.Pattern(`(?m)^[^#\n]*?(?:\b(sudo|docker|podman|apt-get|codecov|coveralls|git push|gh)\s|\$\{?(\w*(?:TOKEN|SECRET)\w*)|(GITHUB_[A-Z_]+))`)

// beyondSandbox names the first thing in a script that a sandbox lacks, wherever in it that stands.
func beyondSandbox(code string) string {
	if match := needsMore().FindStringSubmatch(code); match != nil {
		return "uses " + cmp.Or(match[1:]...)
	}
	return ""
}
