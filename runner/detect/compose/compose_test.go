package compose

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
)

func filesOf(texts map[string]string) *source.Files {
	all := fstest.MapFS{}
	for name, content := range texts {
		all[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return &source.Files{FS: all}
}

const stack = `
x-common: &common
  environment: {POSTGRES_DB: app, VERSION: 1.10}
services:
  db:
    <<: *common
    image: postgres:${PG:-17}
    network_mode: host
    cap_add: [SYS_ADMIN]
    command: postgres -c 'search_path=a, b'
    healthcheck: {test: [CMD, psql, -c, select 1]}
  queue:
    image: example.com/queue
    depends_on: {db: {condition: service_healthy}}
    env_file: queue.env
    ports: [{target: 80, published: "8080"}]
    volumes: ["./queue.env:/etc/queue"]
    healthcheck: {test: [CMD-SHELL, "ping $$HOST"]}
  admin: {image: adminer, profiles: [tools]}
`

func TestServicesAreMergedAndFilledIn(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"old mac": func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"plain":   func(s string) string { return s },
		"windows": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		t.Setenv("PG", "9")
		files := filesOf(map[string]string{
			"ci/compose.yml":          save(stack),
			"ci/compose.override.yml": save("services:\n  db:\n    ports: ['127.0.0.1:15432:5432/tcp']\n    environment:\n      - POSTGRES_PASSWORD=${WORD:?unset}\n      - PG\n"),
			"ci/.env":                 save("# one\nexport FIRST='a$b'\nWORD=\"${FIRST} c\" # two\n"),
			"ci/queue.env":            save("URL=postgres://db:pw@db:5432/db # three\n"),
		})
		want := map[string]config.Service{
			"db": {Image: "postgres:17", Port: 15432, ContainerPort: 5432, Command: []string{"postgres", "-c", "search_path=a, b"}, Health: "psql -c 'select 1'",
				Env: map[string]string{"POSTGRES_DB": "app", "VERSION": "1.10", "POSTGRES_PASSWORD": "a$b c"}},
			"queue": {Image: "example.com/queue", Port: 8080, ContainerPort: 80, Health: "ping $HOST", Env: map[string]string{"URL": "postgres://db:pw@localhost:5432/db"}},
		}
		for _, names := range [][]string{nil, {"queue"}} {
			env, got := Read(files, "ci").Up(names...), map[string]config.Service{}
			for _, service := range env.Services {
				got[service.Name] = service.Service
			}
			if !reflect.DeepEqual(got, want) || files.Unreadable != nil || !strings.Contains(fmt.Sprint(env.PassedOver), "without ci/queue.env") {
				t.Errorf("%s, up %v: got %+v, %v, %v", name, names, got, env.PassedOver, files.Unreadable)
			}
		}
	}
}

func TestWhatCannotBeAServiceIsNamed(t *testing.T) {
	for keys, why := range map[string]string{
		"{build: .}":                   "Dockerfile",
		"{image: a, privileged: true}": "privileges",
		"{image: a, volumes: ['/var/run/docker.sock:/var/run/docker.sock']}": "engine",
		"{image: a, entrypoint: [sh]}":                                       "entrypoint",
		"{extends: {service: b}}":                                            "extends",
		"{image: '${IMAGE}'}":                                                "image is not known",
		"{image: a, environment: ['A=${TOKEN}']}":                            "TOKEN",
		"{image: a, command: 'a $(b)'}":                                      "command",
	} {
		env := Read(filesOf(map[string]string{"compose.yaml": "services: {one: " + keys + "}"}), "").Up()
		if env.Services != nil || !strings.Contains(fmt.Sprint(env.PassedOver), why) {
			t.Errorf("%s: got %+v", keys, env)
		}
	}
}

func TestAFileThatCannotBeReadIsNamed(t *testing.T) {
	for content, why := range map[string]string{
		"services:\n  a: [": "line 2", "": "no services", "include: [other.yml]": "includes", strings.Repeat("[", 1000): "nested",
		"services: {a: {image: a, environment: *b}}": "no anchor",
	} {
		files := filesOf(map[string]string{"compose.yaml": content})
		if env := Read(files, "").Up(); env.Services != nil || !strings.Contains(fmt.Sprint(files.Unreadable), why) {
			t.Errorf("%.20q: got %+v, %v", content, env, files.Unreadable)
		}
	}
}

func TestVariablesDoNotMultiply(t *testing.T) {
	env := "V0=x\n"
	for i := range 60 {
		env += fmt.Sprintf("V%d=${V%d}${V%[2]d}\n", i+1, i)
	}
	files := filesOf(map[string]string{"compose.yaml": "services: {db: {image: a}}", ".env": env})
	if got := Read(files, "").Up(); len(got.Services) != 1 {
		t.Errorf("got %+v, %v", got, files.Unreadable)
	}
}

func TestOnLocalhost(t *testing.T) {
	project := Read(filesOf(map[string]string{"compose.yaml": "services: {redis: {image: a}, postgres: {image: b}}"}), "")
	for written, want := range map[string]string{
		"DB_HOST=postgres": "localhost", "DB_USER=postgres": "postgres", "URL=redis://redis/0": "redis://localhost/0", "CACHE=redis:6379": "localhost:6379",
		"URL=postgres://postgres:12@postgres:5432/postgres": "postgres://postgres:12@localhost:5432/postgres", "URL=http://redis.example.com": "http://redis.example.com",
	} {
		if name, value, _ := strings.Cut(written, "="); project.OnLocalhost(name, value) != want {
			t.Errorf("%s: got %s", written, project.OnLocalhost(name, value))
		}
	}
}

func FuzzCompose(f *testing.F) {
	f.Add(stack, "PG=${A:-${B:+x}}\n")
	f.Add("services: {a: !reset null, b: {image: !override x, depends_on: [b], ports: [1, ':']}}", "A='")
	f.Fuzz(func(t *testing.T, content, env string) {
		for _, service := range Read(filesOf(map[string]string{"compose.yaml": content, ".env": env}), "").Up().Services {
			if service.Image == "" || service.From == "" {
				t.Errorf("got %+v", service)
			}
		}
	})
}
