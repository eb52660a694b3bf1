package workflow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/compose"
	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

var (
	serverCommand = text.Pattern(`^(?:systemctl (?:re)?start|service \S+ (?:re)?start|/etc/init\.d/|pg_ctl|redis-server|mongod )`)
	// plainServer matches the start of a server as its package sets it up.
	plainServer = text.Pattern(`^(?:systemctl (?:re)?start |service |/etc/init\.d/)?(postgresql|redis|memcached)(?:-server)?(?:\.service| (?:re)?start| --daemonize yes)?$`)
	// serverTask matches a task that cannot be followed, but whose name says that it starts servers.
	serverTask = text.Pattern(`^(?:just|task|mise run|mage|rake) \S*(?:(?:docker|compose|services?|db|infra)[-_:.](?:up|start)|start[-_:.](?:docker|services?|db))\b`)
	// idleInContainer matches what only waits for a container, looks at it or ends it.
	idleInContainer = text.Pattern(` (?:down|logs|ps|pull|stop|inspect|pg_isready|ping)(?: |$)`)
	// runFlag matches the flags of `docker run` that take a value and that a service can honour or do without.
	runFlag = text.Pattern(`^(?:-e|-d?p|--(?:env|publish|name|restart|pull|shm-size|tmpfs|health-[a-z-]+))(=.*)?$`)
)

// startsServers takes the servers that a command starts, by itself or through a make target or a package script.
// It reports whether the command does nothing else. A server that cannot be a service is a doubt.
func (s *script) startsServers(dir string, words []string) bool {
	if s.server(dir, words) {
		return true
	}
	if !slices.Contains([]string{"make", "npm", "pnpm", "yarn", "bun"}, words[0]) {
		return false
	}
	calls, servers := language.Follow(s.files, strings.TrimSuffix(dir, unknownMark), words), 0
	for _, call := range calls {
		if s.server(inside("", call.Dir), withoutSudo(call.Words)) {
			servers++
		}
	}
	return servers > 0 && servers == len(calls)
}

func withoutSudo(words []string) []string {
	if len(words) > 1 && words[0] == "sudo" {
		return words[1:]
	}
	return words
}

// server reports whether a simple command starts one.
func (s *script) server(dir string, words []string) bool {
	plain, isDocker := strings.Join(words, " "), dockerCommand().MatchString(words[0])
	up, run := slices.Index(words, "up"), slices.Index(words, "run")
	isCompose := slices.Contains(words, "compose") || words[0] == "docker-compose"
	detached := slices.ContainsFunc(words, detaches().MatchString)
	var taken bool
	switch certain := !s.unsure && !s.tested() && isKnown(dir+plain) && !strings.Contains(plain, "$"); {
	case isDocker && isCompose && up > 0:
		taken = certain && s.composeUp(dir, words[:up], words[up:])
	case isDocker && run > 0 && detached:
		taken = certain && !isCompose && s.dockerRun(words[run+1:])
	case serverCommand().MatchString(plain) || serverTask().MatchString(plain):
		taken = certain && s.packagedServer(plain)
	default:
		return false
	}
	if !taken {
		s.doubt(shown(plain) + " starts a server that has to be named under services")
	}
	return true
}

var testsInCompose = text.Pattern(`^docker.compose .*\b(?:run|exec) .*(?:test|spec|phpunit)`)

var detaches = text.Pattern(`^(?:-[it]*d[it]*p?|--detach)$`)

func (t *trace) serve(name string, service config.Service) {
	t.found.Services = append(t.found.Services, source.Service{Service: service, Name: name, From: t.from})
}

// composeUp reports whether all the containers can be services, just as they are.
func (s *script) composeUp(dir string, options, up []string) bool {
	if option(options, "--profile", "--env-file", "--project-directory") != nil || s.env.plus(s.own).has("COMPOSE_FILE") {
		return false
	}
	var names []string
	for i, word := range up[1:] {
		if !strings.HasPrefix(word, "-") && !slices.Contains([]string{"--wait-timeout", "--timeout", "-t", "--pull"}, up[i]) {
			names = append(names, word)
		}
	}
	started := compose.Read(s.files, dir, option(options, "-f", "--file")...).Up(names...)
	s.found.Services = append(s.found.Services, started.Services...)
	s.found.PassedOver = append(s.found.PassedOver, started.PassedOver...)
	return len(started.Services) > 0 && len(started.PassedOver) == 0
}

// dockerRun takes a container that needs only ports and variables.
func (s *script) dockerRun(words []string) bool {
	at := 0
	for ; at < len(words) && strings.HasPrefix(words[at], "-"); at++ {
		switch flag := runFlag().FindStringSubmatch(words[at]); {
		case flag != nil && flag[1] == "":
			at++
		case flag == nil && words[at] != "--rm" && !detaches().MatchString(words[at]):
			return false
		}
	}
	if at >= len(words) {
		return false
	}
	flags := words[:at]
	ports, variables := option(flags, "-p", "-dp", "--publish"), option(flags, "-e", "--env")
	given := assignments(variables)
	if len(ports) == 0 || len(given.keys) != len(variables) || s.builtImage {
		return false
	}
	service := config.Service{Image: words[at], Command: words[at+1:], Health: strings.Join(option(flags, "--health-cmd"), " ")}
	for i, name := range given.keys {
		service.Env = withVariable(service.Env, name, given.items[i].text)
	}
	service.Port, service.ContainerPort = portPair(ports[0])
	if service.Port == service.ContainerPort {
		service.ContainerPort = 0
	}
	image, _, _ := strings.Cut(path.Base(service.Image), ":")
	s.serve(cmp.Or(strings.Join(option(flags, "--name"), ""), image), service)
	return true
}

// packagedServer takes a server that the runner starts from its own packages.
func (s *script) packagedServer(plain string) bool {
	match := plainServer().FindStringSubmatch(plain)
	switch {
	case match == nil:
		return false
	case match[1] == "redis":
		s.serve("redis", config.Service{Image: "redis:7", Port: 6379})
	case match[1] == "memcached":
		s.serve("memcached", config.Service{Image: "memcached:1", Port: 11211})
	case s.depth > 0:
		// The script would go on to make its roles and databases, and it cannot run here.
		return false
	default:
		s.serve("postgres", config.Service{Image: "postgres:16", Port: 5432, Health: "pg_isready -h localhost",
			Env: map[string]string{"POSTGRES_HOST_AUTH_METHOD": "trust"}})
		s.env = texts("PGHOST", "localhost").plus(s.env)
	}
	return true
}

// serverOf takes the service that a well-known action starts.
func (t *trace) serverOf(action string, given value) bool {
	name, port, input := "redis", 6379, "redis"
	switch action {
	case "supercharge/redis-github-action", "shogo82148/actions-setup-redis":
	case "supercharge/mongodb-github-action":
		name, port, input = "mongo", 27017, "mongodb"
	default:
		return false
	}
	if !isKnown(given.String()) || slices.ContainsFunc(given.keys, func(key string) bool { return key != input+"-version" }) {
		return false
	}
	t.serve(name, config.Service{Image: name + ":" + cmp.Or(strings.TrimSuffix(given.get(input+"-version").text, ".x"), "latest"), Port: port})
	return true
}

// docker passes over a use of the engine that starts no server.
func (s *script) docker(c command) {
	if idleInContainer().MatchString(strings.Join(c.words, " ")) {
		return
	}
	s.gaps, s.builtImage = true, s.builtImage || slices.Contains(c.words, "build")
	if !s.unsure && testsInCompose().MatchString(c.line) {
		s.doubt(shown(c.line) + " runs the tests in Docker, which the sandbox lacks")
		return
	}
	s.skip(c, "needs Docker")
	s.leavesUnprepared(c)
}

// preparesServer matches a command that makes roles, databases or data, for which no language has a command of its own.
var preparesServer = text.Pattern(`^(?:sudo .*)?\b(?:psql|createdb|createuser|mysql) |^docker\S* (?:compose )?(?:exec|cp) |/etc/(?:postgresql|redis)`)

// leavesUnprepared doubts the tests if they may rely on what a command that is not taken does to a service.
func (s *script) leavesUnprepared(c command) {
	if !s.unsure && !s.tested() && len(s.found.Services) > 0 && preparesServer().MatchString(c.line) {
		s.doubt(unprepared(c))
	}
}

func unprepared(c command) string {
	return shown(c.line) + " prepares a service, and is not part of the check"
}
