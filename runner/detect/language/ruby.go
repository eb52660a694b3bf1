package language

import (
	"cmp"
	"path"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func ruby() language {
	return language{
		name: source.Ruby, extensions: "rb", manifests: "Gemfile", read: readRuby,
		versionFiles: ".ruby-version", aliases: "ruby", image: rubyImage,
		packages: table{
			{"pg", "libpq-dev"},
			{"mysql2", "default-libmysqlclient-dev"},
			{"ruby-vips image_processing", "libvips-dev"},
			{"rugged", "cmake"},
			{"charlock_holmes", "libicu-dev"},
			{"idn-ruby", "libidn-dev"},
			{"rbnacl", "libsodium-dev"},
			{"execjs terser uglifier", "nodejs"},
		},
		programs: "bundle bundler rake rails", recognize: recognizeRuby,
		testers: "rspec", linters: "rubocop standardrb brakeman srb",
	}
}

// rubyImage keeps a patch release, since Bundler refuses to run on any but the Gemfile's.
func rubyImage(version string) string {
	if list("jruby truffle").within(version) {
		version = ""
	}
	return "ruby:" + cmp.Or(match(version, `^(?:ruby-)?([2-9]\.\d\.\d\d?)(?:$|[p-])`), choose(version, "3.4 3.3 3.2 3.1 3.0 2.7").String())
}

func readRuby(p *project) bool {
	if !p.claim("Gemfile") {
		return false
	}
	p.useWords("Gemfile")
	declared := match(p.text("Gemfile"), `(?m)^\s*ruby[ (]+(['"].*['"])`)
	for _, name := range p.find("*.gemspec") {
		// One Gemfile serves a repository of several gems.
		p.workspace = true
		if path.Dir(name) == "." {
			p.useWords(name)
			declared = cmp.Or(declared, match(p.text(name), `required_ruby_version\s*=.*?(['"].*['"])`))
		}
	}
	p.need(source.Ruby, strings.NewReplacer(`"`, "", "'", "").Replace(declared))
	p.setup("bundle install")
	prepare, rails := "", p.has("config/application.rb")
	if rails {
		prepare = prepareRails(p)
	}
	if p.usesAny("rake-compiler") && p.has("ext") {
		prepare = "bundle exec rake compile && "
	}
	specs, tests := len(p.find("*_spec.rb")), len(p.find("*_test.rb test_*.rb spec_*.rb"))
	switch {
	case p.has(".rspec") && specs >= tests, specs > tests && p.usesAny("rspec rspec-rails rspec-core"):
		p.test(prepare + "bundle exec rspec")
	case rails:
		p.test(prepare + "bundle exec rails test")
	case specs > tests && match(p.text("Rakefile"), `(:spec|["']spec["'])\b`) != "":
		p.test(prepare + "bundle exec rake spec")
	case p.first("Rakefile rakefile Rakefile.rb") != "":
		p.test(prepare + "bundle exec rake test")
	case tests > 0 && p.has("test"):
		p.test(`bundle exec ruby -Ilib -Itest -e 'Dir["test/**/{*_test,test_*}.rb"].each { |file| require "./#{file}" }'`)
	}
	return true
}

// prepareRails returns what must run before the tests. It belongs to the check, as each check has a fresh database.
func prepareRails(p *project) string {
	// Under it, a workflow's db:setup would put the seeds into the tests' database.
	p.found.Env = append(p.found.Env, source.Variable{Name: "RAILS_ENV", Value: "test", From: p.manifest, OnlyFor: source.Ruby})
	if p.has("package.json") && p.usesAny("jsbundling-rails cssbundling-rails webpacker shakapacker vite_rails") {
		installNodeFor(p)
	}
	sample := p.first("config/database.yml.sample config/database.yml.example config/database.example.yml")
	if sample != "" && !p.has("config/database.yml") {
		p.setup("cp " + sample + " config/database.yml")
	}
	if sample != "" || p.has("config/database.yml") {
		return "bundle exec rails db:test:prepare && "
	}
	return ""
}

func recognizeRuby(c command) verdict {
	verb, rest := c.subcommand("")
	switch {
	case strings.HasPrefix(c.program, "bundle") && verb == "exec":
		return c.run(rest.operands(""))
	case strings.HasPrefix(c.program, "bundle") && (verb == "" || verb == "install"):
		return c.is(Install)
	case strings.HasPrefix(c.program, "bundle"):
		return c.is(Unknown)
	case verb == "" && c.program == "rake":
		return c.is(Test)
	}
	var verdicts []verdict
	for _, task := range c.operands("") {
		switch {
		case strings.HasPrefix(task, "db:"), task == "assets:precompile":
			verdicts = append(verdicts, c.is(Build))
		case task == "test:all":
			verdicts = append(verdicts, c.is(unfit))
		default:
			verdicts = append(verdicts, c.is(byName(task)))
		}
	}
	return loosely(verdicts)
}
