package workflow

import "testing"

func TestServersBecomeServicesOrDoubts(t *testing.T) {
	const redis, doubt = goTest + " | service redis {redis:7 6379 0 map[] [] }", goTest + " | doubt"
	const postgres = "service postgres {postgres:16 5432 0 map[POSTGRES_HOST_AUTH_METHOD:trust] [] pg_isready -h localhost} | PGHOST=localhost"
	after := func(r repository, steps ...string) repository { return r.job("", append(steps, "go test ./...")...) }
	stack := func(more string) repository {
		return goModule.with("compose.yml", "services: {redis: {image: 'redis:7', ports: [6379]}"+more+"}",
			"Makefile", "DC := docker compose\nup:\n\t$(DC) up -d\nall:\n\texport A=b && $(DC) --profile all up -d\n")
	}
	check(t, map[string]example{
		"through make":     {after(stack(""), "make up"), redis, ""},
		"through a script": {after(stack("").with("package.json", `{"scripts": {"db": "docker compose up -d"}}`), "npm run db"), redis, ""},
		"with a profile":   {after(stack(""), "make all"), doubt, "under services"},
		"one of two":       {after(stack(", app: {build: .}"), "make up"), redis + " | doubt", "Dockerfile"},
		"tests in Compose": {python.job("", "docker compose run web pytest"), "doubt", "in Docker"},
		"by a task's name": {after(goModule, "just db-up"), doubt, "under services"},
		"docker run": {after(goModule, "docker run -d --rm --name db -p 5433:5432 -e A=b postgres:17 -c fsync=off", "docker exec db pg_isready"),
			goTest + " | service db {postgres:17 5433 5432 map[A:b] [-c fsync=off] }", ""},
		"with a volume":       {after(goModule, "docker run -d -p 1:1 -v ./a:/a redis"), doubt, "under services"},
		"with a secret":       {after(goModule, "docker run -d -p 1:1 -e A=${{ secrets.A }} redis"), doubt, "A=…"},
		"an image just built": {after(goModule, "docker build -t app .", "docker run -d -p 1:1 app"), doubt, "under services"},
		"filled by exec":      {after(goModule, "docker run -d -p 6379:6379 redis:7", "docker exec redis load"), redis + " | doubt", "prepares a service"},
		"the runner's Redis":  {after(goModule, "sudo service redis-server start"), redis, ""},
		"the runner's PostgreSQL": {after(goModule, "sudo systemctl start postgresql.service", "sudo -u postgres createdb app"),
			"package postgresql-client | test go/: PGUSER='postgres' createdb app && go test ./... | " + postgres, ""},
		"a database that is never made": {goModule.job("", "sudo systemctl start postgresql", "createdb app", "go test ./one"), postgres + " | doubt", "prepares a service"},
	})
}
