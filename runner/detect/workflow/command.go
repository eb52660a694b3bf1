package workflow

import (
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
	idleCommand = text.Pattern(`^(?:echo|printf|ls|cat|pwd|env|printenv|set|shopt|which|type|command|true|:|exit|sleep|date|df|free|uname|nproc|id|tee|grep|head|tail|` +
		`sort|wc|\[|test|tree|ulimit|trap|pg_isready|lscpu|(?:apt|apt-get) (?:-\S+ )*(?:update|clean)|git (?:status|diff|log|show)|go env|bundle env|rustup show|` +
		`(?:\S+ -m |uv )?pip3? (?:list|freeze|show)|npm (?:ls|list)|dotnet --info)(?: |$)|^\S+(?: \S+)? (?:--?version|version|-V)$|^\S+ -v+V?$`)
	dockerCommand  = text.Pattern(`^(?:docker|docker-compose|podman)$`)
	serverCommand  = text.Pattern(`^(?:systemctl (?:re)?start|service \S+ (?:re)?start|/etc/init\.d/|pg_ctl|redis-server|mongod )`)
	sourcesCommand = text.Pattern(`add-apt-repository|apt-add-repository|apt-key|sources\.list\.d|dpkg --add-architecture`)
	browserCommand = text.Pattern(`(?:playwright|cypress|puppeteer)\S* install|puppeteer/install`)
	fileCommand    = text.Pattern(`^(?:cp|mkdir|touch|chmod|ln)(?: [\w.+-][\w./+-]*)+$|^(?:source|\.) [\w./-]+/bin/activate$|^git config --global user\.`)
	schemaCommand  = text.Pattern(`\bdb:(?:create|setup|prepare|migrate|reset|schema:load|structure:load|test:prepare)\b|\becto\.(?:create|setup|migrate)\b|` +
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
	case dockerCommand().MatchString(c.words[0]):
		s.docker(c.dir, c.words)
	case serverCommand().MatchString(plain):
		s.doubt("it starts a server on the runner; name it under services")
	case browserCommand().MatchString(plain):
		s.foreign = true
		s.skip(c, "installs browsers")
	case c.words[0] == "rustup":
		s.rustup(c.words)
	default:
		s.take(c, plain)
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
		s.passOver("`%s` %s", text.Clip(c.line, 70), reason)
	}
}

func (s *script) take(c command, plain string) {
	var kind language.Kind
	if isKnown(c.dir) {
		c.language, kind = language.Recognize(s.files, c.dir, c.words)
	}
	c.role = map[language.Kind]role{language.Install: installing, language.Build: building, language.Test: runsTests}[kind]
	if schemaCommand().MatchString(plain) && c.role != runsTests {
		c.role = migrating
	} else if fileCommand().MatchString(plain) && !strings.Contains(plain, "..") {
		c.role = arranging
	}
	c.flaw = s.scriptFile(&c)
	switch {
	case kind == language.Publish:
		s.refused = true
		s.skip(c, "publishes or deploys")
		return
	case kind == language.Lint:
		s.skip(c, "is not a test")
		return
	case strings.Contains(c.line+c.own.String(), secretMark):
		c.flaw = "needs a secret"
	case c.role == 0:
		s.gaps, c.flaw = true, "is not understood"
		s.refused = s.refused || c.words[0] == "sudo"
	case !isKnown(c.line + c.dir):
		c.flaw = "depends on a value that only a run on GitHub has"
	case s.unsure && s.depth == 0:
		c.flaw = "is in a loop, a pipe or a condition that cannot be decided"
	case c.role == runsTests && c.flaw == "":
		c.flaw = s.flawOfTest(c)
	}
	if c.flaw != "" {
		s.skip(c, c.flaw)
	}
	switch {
	case c.role == runsTests || c.flaw == "" && !s.tested():
		s.commands = append(s.commands, c)
	case c.role == installing || c.role == building:
		s.distrust(c.language)
	}
	if c.role == runsTests && s.depth == 0 {
		s.env = s.env.plus(c.own)
	}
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
		s.refused = true
		return "is nested too deep"
	}
	inner, before, refusedBefore := *s, len(s.commands), s.refused
	inner.depth, inner.local, s.refused = s.depth+1, value{}, false
	inner.read(code)
	c.role = 0
	for _, found := range s.commands[before:] {
		if found.role > c.role {
			c.role, c.language = found.role, found.language
		}
		if found.role == runsTests && found.flaw == partial {
			flaw = partial
		}
	}
	s.commands = s.commands[:before]
	if s.refused || needsMore().MatchString(code) {
		flaw = "needs root or Docker, installs packages, or publishes"
	}
	s.refused = refusedBefore || flaw != "" && flaw != partial
	return flaw
}

// needsMore matches a script that does what a sandbox cannot, wherever in it that stands.
var needsMore = text.Pattern(`(?m)^[^#\n]*(?:\b(?:sudo|docker|podman|apt-get|codecov|coveralls|git push|gh)\s|\$\{?\w*(?:TOKEN|SECRET)|GITHUB_(?:ENV|PATH|OUTPUT))`)
