package workflow

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

var (
	// languageImages are taken as toolchains, so that a slim or Alpine tag does not become the sandbox.
	languageImages = map[string]source.Language{
		"golang": source.Go, "node": source.Node, "bun": source.Bun, "deno": source.Deno, "python": source.Python, "rust": source.Rust,
		"ruby": source.Ruby, "php": source.PHP, "elixir": source.Elixir, "eclipse-temurin": source.Java, "openjdk": source.Java, "gcc": source.C,
	}
	bareImage  = text.Pattern(`alpine|^(?:ubuntu|debian|fedora|centos|rockylinux|almalinux|archlinux|amazonlinux)(?::|$)`)
	tagVersion = text.Pattern(`^\d[\d.]*`)
)

// container takes the image that a job runs in.
func (t *trace) container(v value) {
	image := cmp.Or(v.text, v.get("image").text)
	name, tag, _ := strings.Cut(path.Base(image), ":")
	t.env = v.get("env").plus(t.env)
	switch l := languageImages[name]; {
	case image == "":
	case l != "":
		t.toolchain(source.Toolchain{Language: l, Version: tagVersion().FindString(tag), From: t.from})
		t.foreign = bareImage().MatchString(image)
	case strings.Contains(image, openMark) || v.has("credentials") || bareImage().MatchString(path.Base(image)):
		t.foreign = true
		t.passOver("its container is a bare system, a private one, or not known")
	default:
		t.found.Image = source.Found[string]{Value: image, From: t.from}
	}
}

// services takes a job's services, and gives the contexts in which steps can ask for their ports.
func (t *trace) services(all, contexts value) value {
	known := value{kind: object, open: true}
	for i, name := range all.keys {
		v := all.items[i]
		t.where = t.from + ", service " + name
		s := config.Service{Image: cmp.Or(v.text, v.get("image").text), Command: wordsOf(v.get("command").text)}
		if s.Image == "" {
			continue
		}
		options := wordsOf(v.get("options").text)
		if strings.Contains(strings.Join(slices.Concat([]string{s.Image, v.get("env").String()}, s.Command, options), " "), openMark) || v.has("entrypoint") || option(options, "--entrypoint") != nil {
			t.doubt("this service needs a secret, an entrypoint of its own, or a value that is not known")
			continue
		}
		s.Health = strings.Join(option(options, "--health-cmd"), " ")
		variables := v.get("env").plus(assignments(option(options, "-e", "--env")))
		for k, key := range variables.keys {
			s.Env = withVariable(s.Env, key, variables.items[k].text)
		}
		ports := value{kind: object, open: true}
		for _, port := range slices.Concat(v.get("ports").scalars(), option(options, "-p", "--publish")) {
			outer, inner := portPair(port)
			ports = ports.with(strconv.Itoa(inner), textValue(strconv.Itoa(outer)))
			if s.Port == 0 && outer != inner {
				s.Port, s.ContainerPort = outer, inner
			}
			s.Port = cmp.Or(s.Port, outer)
		}
		if v.has("volumes") {
			t.passOver("it starts without its volumes, as a service gets no files")
		}
		known = known.with(name, value{open: true}.with("ports", ports))
		t.found.Services = append(t.found.Services, source.Service{Service: s, Name: name, From: t.from})
	}
	return contexts.with("job", value{open: true}.with("services", known))
}

func withVariable(env map[string]string, name, content string) map[string]string {
	if env == nil {
		env = map[string]string{}
	}
	env[name] = content
	return env
}

// portPair reads 5432, 5432/tcp, 5433:5432 or 127.0.0.1:5433:5432.
func portPair(written string) (outer, inner int) {
	written, _, _ = strings.Cut(written, "/")
	parts := strings.Split(":"+written, ":")
	inner, _ = strconv.Atoi(parts[len(parts)-1]) // a range gives no port
	outer, _ = strconv.Atoi(parts[len(parts)-2])
	return cmp.Or(outer, inner), inner
}

// option lists the values of a flag, written as --flag value or --flag=value.
func option(words []string, names ...string) (values []string) {
	for i, word := range words {
		name, attached, hasValue := strings.Cut(word, "=")
		switch {
		case !slices.Contains(names, name):
		case hasValue:
			values = append(values, attached)
		case i+1 < len(words):
			values = append(values, words[i+1])
		}
	}
	return values
}

// assignments reads a list of NAME=VALUE.
func assignments(written []string) (variables value) {
	for _, assignment := range written {
		if name, content, found := strings.Cut(assignment, "="); found {
			variables = variables.with(name, textValue(content))
		}
	}
	return variables
}
