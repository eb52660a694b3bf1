package language

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

// need adds a toolchain and returns it. Its version comes from an earlier source, or else from the nearest version file,
// or else is the one that the manifest declares.
func (p *project) need(name source.Language, declared string) source.Toolchain {
	t := source.Toolchain{Language: name, Version: declared, From: p.manifest}
	l, _ := named(name)
	for _, dir := range upward(p.dir) {
		if version, from := l.pin(p.survey.Files, dir); version != "" {
			t.Version, t.From = version, from
			break
		}
	}
	if i := slices.IndexFunc(p.wanted, func(w source.Toolchain) bool { return w.Language == name && w.Version != "" }); i >= 0 {
		t = p.wanted[i]
	}
	p.found.Toolchains = append(p.found.Toolchains, t)
	return t
}

// pin returns the version that one folder's version files give.
func (l language) pin(files *source.Files, dir string) (version, from string) {
	const shared list = " .tool-versions mise.toml .mise.toml .config/mise.toml .mise/config.toml .sdkmanrc"
	for _, name := range (l.versionFiles + shared).all() {
		from = path.Join(dir, name)
		text := code(files.Text(from))
		switch {
		case strings.HasSuffix(name, ".toml") || strings.Contains(text, "[toolchain]"):
			version = l.pinInTOML(files, from)
		case shared.has(name):
			version = l.pinInLines(text)
		default:
			version = firstOf(strings.Fields(text))
		}
		if version != "" {
			return version, from
		}
	}
	return "", ""
}

func (l language) pinInLines(text string) string {
	for line := range strings.Lines(text) {
		fields := strings.Fields(strings.Replace(line, "=", " ", 1))
		if len(fields) > 1 && l.aliases.has(strings.ToLower(fields[0])) {
			return fields[1]
		}
	}
	return ""
}

// pinInTOML reads mise's tools, or rustup's channel.
func (l language) pinInTOML(files *source.Files, name string) string {
	pins := decode[struct {
		Tools     map[string]any
		Toolchain struct{ Channel string }
	}](files, name, toml.Unmarshal)
	version := pins.Toolchain.Channel
	for _, alias := range l.aliases.all() {
		version = cmp.Or(version, firstOf(texts(pins.Tools[alias], "version")))
	}
	return version
}

func firstOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}
