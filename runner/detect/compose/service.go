package compose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/text"
)

func (p Project) service(name string) (s config.Service, err error) {
	keys := p.services[name].keys
	switch {
	case keys == nil:
		return s, errors.New("there is no such service")
	case keys["build"].isText || keys["build"].keys != nil:
		return s, errors.New("it is built from a Dockerfile, and a service needs a ready image")
	case keys["extends"].isText || keys["extends"].keys != nil:
		return s, errors.New("it extends another service, which is not followed")
	case keys["entrypoint"].items() != nil:
		return s, errors.New("it has an entrypoint of its own")
	case strings.EqualFold(keys["privileged"].text, "true") || p.mountsEngine(name):
		return s, errors.New("it needs privileges or the container engine")
	}
	image, missing := p.variables.expand(keys["image"].text)
	if image == "" || missing != "" {
		return s, errors.New("its image is not known")
	}
	s = config.Service{Image: image, Health: p.health(keys["healthcheck"])}
	s.Port, s.ContainerPort = p.port(keys)
	s.Command, err = p.command(keys["command"])
	if err != nil {
		return s, err
	}
	s.Env, missing = p.Environment(name)
	if missing != "" {
		return s, fmt.Errorf("it needs the variable %s, which no tracked .env file sets", missing)
	}
	return s, nil
}

// Environment returns a service's variables. It leaves out those that need an unknown one, and names the first such.
func (p Project) Environment(name string) (env map[string]string, missing string) {
	keys, env := p.services[name].keys, map[string]string{}
	listed := keys["env_file"].items()
	for _, file := range listed[:min(len(listed), maxFiles)] {
		maps.Copy(env, readDotEnv(p.files.Text(path.Join(p.dir, cmp.Or(file.text, file.keys["path"].text))), p.variables))
	}
	for variable, written := range keys["environment"].asKeys().keys {
		value, lacking := p.variables.expand(written.text)
		outer, passedOn := p.variables[variable]
		switch {
		case lacking != "":
			missing = min(cmp.Or(missing, lacking), lacking)
		case written.isText:
			env[variable] = value
		case passedOn:
			env[variable] = outer
		}
	}
	if len(env) == 0 {
		return nil, missing
	}
	for variable, value := range env {
		env[variable] = p.OnLocalhost(variable, value)
	}
	return env, missing
}

// Container says what a service runs in: an image, or else a Dockerfile and its context, from the repository's root.
func (p Project) Container(name string) (image, dockerfile, context string) {
	keys := p.services[name].keys
	if build := keys["build"]; build.isText || build.keys != nil {
		context = path.Join(p.dir, cmp.Or(build.text, build.keys["context"].text))
		return "", path.Join(context, cmp.Or(build.keys["dockerfile"].text, "Dockerfile")), context
	}
	return p.fill(keys["image"]), "", ""
}

func (p Project) fill(n node) string {
	value, _ := p.variables.expand(n.text)
	return value
}

// port takes the first one that is published, or else exposed.
func (p Project) port(keys map[string]node) (outer, inner int) {
	for _, entry := range append(append([]node{}, keys["ports"].items()...), keys["expose"].items()...) {
		written, protocol, _ := strings.Cut(p.fill(entry), "/")
		parts := append([]string{p.fill(entry.keys["published"])}, strings.Split(cmp.Or(p.fill(entry.keys["target"]), written), ":")...)
		inner, _ = strconv.Atoi(parts[len(parts)-1])
		outer, _ = strconv.Atoi(parts[len(parts)-2])
		switch {
		case inner == 0 || cmp.Or(protocol, entry.keys["protocol"].text) == "udp":
		case outer == 0 || outer == inner:
			return inner, 0
		default:
			return outer, inner
		}
	}
	return 0, 0
}

func (p Project) command(n node) (words []string, err error) {
	if n.isText {
		// Compose only splits the words, so a variable is left for the service's own shell.
		words, err = shell.Fields(p.fill(n), func(name string) string {
			if name == "IFS" {
				return " \t\n"
			}
			return "${" + name + "}"
		})
		if err != nil {
			return nil, errors.New("its command is not understood")
		}
	}
	for _, word := range n.list {
		words = append(words, p.fill(word))
	}
	return words, nil
}

var plainWord = text.Pattern(`^[\w./:=@-]+$`)

func (p Project) health(check node) string {
	test := check.keys["test"]
	if strings.EqualFold(check.keys["disable"].text, "true") {
		return ""
	} else if len(test.list) == 0 {
		return strings.TrimSpace(p.fill(test))
	}
	var words []string
	for _, item := range test.list[1:] {
		word := p.fill(item)
		if test.list[0].text == "CMD" && !plainWord().MatchString(word) {
			word = text.ShellWord(word)
		}
		words = append(words, word)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func (p Project) volumes(name string) (sources []string) {
	for _, volume := range p.services[name].keys["volumes"].list {
		from, _, _ := strings.Cut(cmp.Or(volume.text, volume.keys["source"].text), ":")
		sources = append(sources, from)
	}
	return sources
}

func (p Project) mountsEngine(name string) bool {
	return strings.Contains(strings.Join(p.volumes(name), " "), "docker.sock")
}

// mounted names the first of the repository's files that the service would get.
func (p Project) mounted(name string) string {
	for _, from := range p.volumes(name) {
		if file := path.Join(p.dir, from); strings.HasPrefix(from, ".") && p.files.Has(file) {
			return file
		}
	}
	return ""
}
