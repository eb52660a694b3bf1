package language

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func php() language {
	return language{
		name: source.PHP, extensions: "php", manifests: "composer.json", read: readPHP,
		versionFiles: ".php-version", aliases: "php",
		image: func(version string) string { return "php:" + choose(version, "8.4 8.3 8.2 8.1 8.0 7.4").String() },
		packages: table{
			{"ext-intl", "libicu-dev"},
			{"ext-zip", "libzip-dev"},
			{"ext-gd", "libpng-dev zlib1g-dev"},
			{"ext-gmp", "libgmp-dev"},
			{"ext-bz2", "libbz2-dev"},
			{"ext-xsl", "libxslt1-dev"},
			{"ext-soap", "libxml2-dev"},
			{"ext-ldap", "libldap2-dev"},
			{"ext-pgsql ext-pdo_pgsql", "libpq-dev"},
		},
		programs: "composer php", recognize: recognizePHP,
		testers: "phpunit simple-phpunit pest paratest phpspec", linters: "phpstan psalm phpcs php-cs-fixer pint rector parallel-lint",
	}
}

type composerJSON struct {
	Require map[string]string
	Dev     map[string]string `json:"require-dev"`
	Scripts map[string]any
	Config  struct {
		Bin string `json:"bin-dir"`
	}
}

func readPHP(p *project) bool {
	if !p.claim("composer.json") {
		return false
	}
	manifest := readJSON[composerJSON](p, "composer.json")
	p.use("composer.json", slices.AppendSeq(slices.Collect(maps.Keys(manifest.Require)), maps.Keys(manifest.Dev))...)
	// Composer, unlike npm, lets ~8.1 go up to 9.
	p.need(source.PHP, strings.ReplaceAll(manifest.Require["php"], "~", "~>"))
	p.install(p.manifest, "git unzip")
	const notBuiltIn list = "bcmath bz2 calendar exif gd gettext gmp intl ldap mysqli pcntl pdo_mysql pdo_pgsql pgsql soap sockets xsl zip"
	extensions := slices.DeleteFunc(notBuiltIn.all(), func(name string) bool { return p.uses["ext-"+name] == "" })
	if len(extensions) > 0 {
		p.setup("docker-php-ext-install " + strings.Join(extensions, " "))
	}
	p.provide("composer")
	p.setup("composer install --no-interaction --no-progress")
	if p.has("artisan") && p.has(".env.example") && p.first(".env .env.testing") == "" {
		p.setup("cp .env.example .env && php artisan key:generate")
	}
	bin := func(name string) string { return quote(path.Join(cmp.Or(manifest.Config.Bin, "vendor/bin"), name)) }
	configured := p.first("phpunit.xml phpunit.xml.dist phpunit.dist.xml") != ""
	p.workspace = configured
	switch {
	case p.usesAny("pestphp/pest"):
		p.test(bin("pest"))
	case configured && p.usesAny("symfony/phpunit-bridge") && !p.usesAny("phpunit/phpunit"):
		p.setup(bin("simple-phpunit") + " install")
		p.test(bin("simple-phpunit"))
	case configured:
		p.test(bin("phpunit"))
	case manifest.Scripts["test"] != nil:
		p.test("composer test")
	case p.usesAny("phpunit/phpunit") && p.has("tests"):
		p.test(bin("phpunit") + " tests")
	}
	return true
}

func recognizePHP(c command) verdict {
	verb, rest := c.subcommand("-d --working-dir")
	switch {
	case c.program == "php" && verb == "artisan":
		return c.is(verbs{test: "test", build: "key:generate migrate"}.kind(firstOf(rest.args)))
	case c.program == "php":
		return c.run(c.operands("-d"))
	case verb == "exec":
		return c.run(rest.operands(""))
	case verb == "run" || verb == "run-script":
		verb, _ = rest.subcommand("")
	}
	kind := verbs{install: "install update i", lint: "validate audit normalize"}.kind(verb)
	if kind != Unknown {
		return c.is(kind)
	}
	var verdicts []verdict
	for _, line := range texts(decode[composerJSON](c.files, path.Join(c.dir, "composer.json"), unmarshalJSON).Scripts[verb], "") {
		if other, refers := strings.CutPrefix(line, "@"); refers && !strings.HasPrefix(other, "php ") {
			line = "composer " + other
		}
		verdicts = append(verdicts, c.script(strings.TrimPrefix(line, "@"))...)
	}
	return c.is(loosely(verdicts).kind)
}
