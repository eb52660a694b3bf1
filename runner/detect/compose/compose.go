// Package compose reads the services of Compose files. It takes only the keys that a service of the sandbox has,
// so no volume, capability or network of the host.
package compose

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxFiles    = 10
	maxServices = 100
)

// Project is several Compose files, laid over each other.
type Project struct {
	files *source.Files
	// dir is that of the first file, from which all paths start.
	dir, from string
	services  map[string]node
	variables variables
}

// Read takes paths from dir. With none, it takes the files that `docker compose` would find there.
func Read(files *source.Files, dir string, paths ...string) Project {
	if len(paths) == 0 {
		paths = defaultFiles(files, dir)
	}
	p := Project{files: files, dir: path.Dir(path.Join(dir, paths[0])), from: path.Join(dir, paths[0])}
	if len(paths) > maxFiles {
		files.CannotRead(p.from, fmt.Errorf("it is one of more than %d Compose files", maxFiles))
		return p
	}
	var whole node
	for _, name := range paths {
		name = path.Join(dir, name)
		file, err := parse(files.Text(name))
		switch {
		case !files.Has(name):
			err = errors.New("there is no such Compose file")
		case err == nil && file.keys["include"].list != nil:
			err = errors.New("the files that it includes are not followed")
		case err == nil && file.keys["services"].keys == nil:
			err = errors.New("it has no services")
		case len(file.keys["services"].keys) > maxServices:
			file, err = node{}, fmt.Errorf("it has more than %d services", maxServices)
		}
		if err != nil {
			files.CannotRead(name, err)
		}
		whole = file.over(whole, "")
	}
	p.services, p.variables = whole.keys["services"].keys, readDotEnv(files.Text(path.Join(p.dir, ".env")), nil)
	return p
}

func defaultFiles(files *source.Files, dir string) []string {
	first := func(names ...string) []string {
		for _, name := range names {
			if files.Has(path.Join(dir, name)) {
				return []string{name}
			}
		}
		return nil
	}
	main := first("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
	if main == nil {
		return []string{"compose.yaml"}
	}
	return append(main, first("compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")...)
}

// Has reports whether the files define a service.
func (p Project) Has(name string) bool { return p.services[name].keys != nil }

// Names lists the services that start unless some are named.
func (p Project) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.services)), func(name string) bool { return p.services[name].keys["profiles"].list != nil })
}

// Up returns the services that `docker compose up NAMES` would start, and says which cannot be had.
func (p Project) Up(names ...string) source.Environment { return p.Beside("", names...) }

// Beside is Up without the service own, whose place the sandbox takes.
func (p Project) Beside(own string, names ...string) (env source.Environment) {
	if len(names) == 0 {
		names = p.Names()
	}
	queue, seen := slices.Clone(names), map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		queue = append(queue, slices.Sorted(maps.Keys(p.services[name].keys["depends_on"].asKeys().keys))...)
		if name == own {
			continue
		}
		where := p.from + ", service " + name
		service, err := p.service(name)
		if err != nil {
			env.PassedOver = append(env.PassedOver, source.Remark{Where: where, Text: err.Error()})
			continue
		}
		env.Services = append(env.Services, source.Service{Service: service, Name: name, From: where})
		if mounted := p.mounted(name); mounted != "" {
			env.PassedOver = append(env.PassedOver, source.Remark{Where: where, Text: "it starts without " + mounted + ", as a service gets no files"})
		}
	}
	return env
}

// asHost finds NAME as an address's host, and not as its scheme or its user.
const asHost = `(//|@|host=)NAME((?::\d+)?(?:[/ "?,;]|$))|(^|,)NAME(:\d+(?:,|$))`

var hostVariable = text.Pattern(`(?i)host|server|addr`)

// OnLocalhost rewrites a value that names a service as a host, since in the sandbox all are on localhost.
func (p Project) OnLocalhost(variable, value string) string {
	return OnLocalhost(slices.Sorted(maps.Keys(p.services)), variable, value)
}

// OnLocalhost is the same for services that no Compose file names.
func OnLocalhost(services []string, variable, value string) string {
	for _, name := range services {
		if !strings.Contains(value, name) {
			continue
		}
		if value == name && hostVariable().MatchString(variable) {
			return "localhost"
		}
		host, err := regexp.Compile(strings.ReplaceAll(asHost, "NAME", regexp.QuoteMeta(name)))
		if err == nil {
			value = host.ReplaceAllString(value, "${1}${3}localhost${2}${4}")
		}
	}
	return value
}
