package detect

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/text"
)

// These keep all that is found within the limits of a config file, however it has to be quoted.
const (
	maxValues = 400
	maxBytes  = 20 << 10
)

var (
	debianPackage = text.Pattern(`^[a-z0-9][a-z0-9+.-]+$`)
	// ours are the variables that the sandbox sets, or that steer Surehand itself.
	ours = text.Pattern(`(?i)^(SUREHAND_\w*|(HTTPS?|ALL|NO)_PROXY|HOME)$`)
	// compound matches a command that && before or after it would not cover whole.
	compound = text.Pattern(`[\n;#]|\|\||(^|[^&>])&($|[^&>])`)
	// onTrixie are the images whose programs need the C library of Debian 13, unless their build for Debian 12 is asked for.
	onTrixie   = text.Pattern(`^(python:3\.(9|1[01]|1[2-4](\.\d+)?)|ruby:(3\.2|(3\.[34]|4\.0)(\.\d+)?)|php:8\.([12]|[3-6](\.\d+)?))$`)
	plainPath  = text.Pattern(`^\w[\w./-]*$`)
	notInAName = text.Pattern(`[^a-z0-9]+`)
)

// builder puts values into a config, but only those that pass its checks.
type builder struct {
	Found
	files         *source.Files
	values, bytes int
}

// take reports whether the config may become changed, and if so makes it that. Without the value, the tests might not run as they should.
func (b *builder) take(origin Origin, changed config.Config, parts ...string) bool {
	values, bytes := b.values+1+len(parts), b.bytes+len(origin.Key+origin.Value+strings.Join(parts, ""))
	doubt := source.Remark{Where: "the repository", Text: fmt.Sprintf("it asks for more than %d values or %d KiB", maxValues, maxBytes>>10)}
	if values <= maxValues && bytes <= maxBytes {
		err := changed.Check()
		if err == nil {
			b.Config, b.Origins, b.values, b.bytes = changed, append(b.Origins, origin), values, bytes
			return true
		}
		cause, _ := fault.CauseAndFix(err)
		doubt = source.Remark{Where: origin.From, Text: "a config cannot hold " + cause}
	}
	if !slices.Contains(b.Doubts, doubt) {
		b.Doubts = append(b.Doubts, doubt)
	}
	return false
}

func (b *builder) passOver(where, why string) {
	b.PassedOver = append(b.PassedOver, source.Remark{Where: where, Text: why})
}

// images makes the first toolchain the image, if no source named one.
func (b *builder) images(named source.Found[string], toolchains []source.Found[string]) {
	if named.Value != "" {
		b.take(Origin{"image", named.Value, named.From}, config.Config{Image: named.Value})
	}
	for _, toolchain := range toolchains {
		image, changed := toolchain.Value, b.Config
		switch {
		case image == changed.Image || slices.Contains(changed.Toolchains, image):
		case changed.Image == "":
			changed.Image = image
			b.take(Origin{"image", image, toolchain.From}, changed)
		default:
			if onTrixie().MatchString(image) {
				image += "-bookworm"
			}
			changed.Toolchains = append(slices.Clone(changed.Toolchains), image)
			b.take(Origin{"toolchains", image, toolchain.From}, changed)
		}
	}
	if b.Config.Image == "" {
		b.take(Origin{"image", PlainImage, "no known language"}, config.Config{Image: PlainImage})
	}
}

func (b *builder) packages(packages []source.Found[string]) {
	var names, origins []string
	for _, p := range packages {
		if !debianPackage().MatchString(p.Value) {
			b.passOver(p.From, fmt.Sprintf("%.60q is not the name of a Debian package", p.Value))
		} else if !slices.Contains(names, p.Value) && len(names) < maxValues {
			names, origins = append(names, p.Value), append(origins, p.From)
		}
	}
	if names != nil {
		b.setup([]source.Step{{From: strings.Join(slices.Compact(origins), "; "),
			Run: "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends " + strings.Join(names, " ")}})
	}
}

func (b *builder) setup(steps []source.Step) {
	for _, step := range steps {
		if command, changed := inDir(step), b.Config; !slices.Contains(changed.Setup, command) {
			changed.Setup = append(slices.Clone(changed.Setup), command)
			b.take(Origin{"setup", command, step.From}, changed)
		}
	}
}

// inDir is the step as a command for the repository's root.
func inDir(step source.Step) string {
	run, dir := strings.TrimSpace(step.Run), path.Clean(step.Dir)
	if dir == "." {
		return run
	}
	if !plainPath().MatchString(dir) {
		dir = text.ShellWord("./" + dir)
	}
	if compound().MatchString(run) {
		return "cd " + dir + " || exit\n" + run
	}
	return "cd " + dir + " && " + run
}

// services takes the first of each name, and on each port.
func (b *builder) services(services []source.Service) {
	ports := map[int]string{}
	for _, service := range services {
		name := asName(service.Name)
		_, twice := b.Config.Services[name]
		if other := ports[service.Port]; !twice && service.Port != 0 && other != "" {
			b.passOver(service.From, fmt.Sprintf("the service %s has the port %d", other, service.Port))
		} else if !twice {
			parts := append([]string{service.Health}, service.Command...)
			for variable, value := range service.Env {
				parts = append(parts, variable+value)
			}
			changed := b.Config
			changed.Services = with(changed.Services, name, service.Service)
			if b.take(Origin{"services." + name, service.Image, service.From}, changed, parts...) {
				ports[service.Port] = name
			}
		}
	}
}

func (b *builder) env(variables []source.Variable) {
	for _, v := range variables {
		if _, twice := b.Config.Env[v.Name]; ours().MatchString(v.Name) {
			b.passOver(v.From, "the sandbox sets "+v.Name)
		} else if !twice {
			changed := b.Config
			changed.Env = with(changed.Env, v.Name, v.Value)
			b.take(Origin{"env." + v.Name, v.Value, v.From}, changed)
		}
	}
}

func with[T any](old map[string]T, name string, value T) map[string]T {
	all := map[string]T{}
	maps.Copy(all, old)
	all[name] = value
	return all
}

// asName fits text to be the name of a service or a command.
func asName(written string) string {
	name := strings.TrimLeft(notInAName().ReplaceAllString(strings.ToLower(written), "-"), "-0123456789")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 24)], "-"), "test")
}
