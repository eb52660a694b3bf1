package devcontainer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

// languages has the last part of the names of images and features that bring one.
var languages = map[string]source.Language{
	"go": source.Go, "golang": source.Go, "node": source.Node, "javascript-node": source.Node, "typescript-node": source.Node,
	"bun": source.Bun, "deno": source.Deno, "python": source.Python, "rust": source.Rust, "java": source.Java, "ruby": source.Ruby,
	"dotnet": source.DotNet, "php": source.PHP, "elixir": source.Elixir, "cpp": source.C,
}

var (
	// In a tag such as 1-3.12-bookworm, a lone small number is the image's own version.
	versionInTag = text.Pattern(`^(\d+(\.\d+)+|[89]|\d\d)$`)
	bareImage    = text.Pattern(`(^|/)(base|universal|ubuntu|debian|alpine|buildpack-deps)$`)
	fromLine     = text.Pattern(`(?im)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)`)
	copyLine     = text.Pattern(`(?im)^[ \t]*(COPY|ADD)[ \t]`)
	buildKit     = text.Pattern(`(?im)^[ \t]*(RUN|COPY)[ \t]+(--mount|--link|<<)`)
	packageName  = text.Pattern(`[^\s,"\[\]]+`)
)

// split parts the name of an image or a feature from its tag.
func split(reference string) (name, tag string) {
	reference, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(reference)), "@")
	folder, last := path.Split(reference)
	name, tag, _ = strings.Cut(last, ":")
	return folder + name, tag
}

func (r *reader) features(features map[string]options) {
	for _, id := range slices.Sorted(maps.Keys(features)) {
		name, _ := split(id)
		name, from, version := path.Base(name), r.path+", feature "+path.Base(name), string(features[id].Version)
		switch {
		case version == "none" || version == "false":
		case languages[name] != "":
			if !strings.ContainsAny(version, "0123456789") {
				version = "" // such as latest or os-provided
			}
			r.Toolchains = append(r.Toolchains, source.Toolchain{Language: languages[name], Version: version, From: from})
		case name == "apt-packages" || name == "apt-get-packages":
			for _, debian := range packageName().FindAllString(string(features[id].Packages), -1) {
				r.Packages = append(r.Packages, source.Found[string]{Value: debian, From: from})
			}
		default:
			r.passOver("feature "+name, "it is no language")
		}
	}
}

// toolchain takes an image that is a language and little else as that language, whose official image is much smaller.
func (r *reader) toolchain(image, from string) (taken bool) {
	name, tag := split(image)
	found := source.Toolchain{Language: languages[path.Base(name)], From: from}
	if found.Language == "" || strings.Contains(name, "/") && !strings.Contains(name, "devcontainer") && !strings.Contains(name, "library/") {
		return false
	}
	for part := range strings.SplitSeq(tag, "-") {
		if versionInTag().MatchString(part) && found.Language != source.C {
			found.Version = part
		}
	}
	r.Toolchains = append(r.Toolchains, found)
	return true
}

func isBare(image string) bool {
	name, _ := split(image)
	return bareImage().MatchString(name)
}

func (r *reader) image(image string) {
	if !r.toolchain(image, r.path) && !isBare(image) {
		r.Image = source.Found[string]{Value: strings.TrimSpace(image), From: r.path}
	}
}

func (r *reader) dockerfile(name, context, target string) {
	content := r.files.Text(name)
	stages := fromLine().FindAllStringSubmatch(content, -1)
	if stages == nil {
		r.passOver(name, "it is missing, or has no FROM")
		return
	}
	base := stages[len(stages)-1][1]
	if target != "" || buildKit().MatchString(content) || strings.Contains(base, "$") || context != "." && copyLine().MatchString(content) {
		r.passOver(name, "it needs a target, arguments, BuildKit or a context of its own")
		r.toolchain(base, name)
		return
	}
	r.Image = source.Found[string]{Value: "./" + name, From: r.path}
	if !isBare(base) {
		return
	}
	// Such a container often gets its language later, from a version manager.
	if main := language.Main(r.files); main != "" && main != source.C {
		r.Toolchains = append(r.Toolchains, source.Toolchain{Language: main, From: r.path})
	}
}
