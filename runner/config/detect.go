package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Project is what a repository's manifests say about how to work in it.
type Project struct {
	Image string
	Setup []string
	// Accept is only a suggestion for a new config. It may be empty.
	Accept string
}

// Detect chooses an image and setup from the manifests in a repository's root, which read returns by name.
// Only numbers are taken from a manifest, so its text can never reach the image's name or a command.
func Detect(read func(name string) (data []byte, found bool)) Project {
	// Node comes last, because projects in other languages often keep a package.json for their tools.
	for _, detect := range []func(root) Project{root.golang, root.rust, root.java, root.ruby, root.python, root.node} {
		if p := detect(read); p.Image != "" {
			return p
		}
	}
	return Project{Image: "buildpack-deps:bookworm"}
}

type root func(name string) ([]byte, bool)

func (r root) has(name string) bool {
	_, found := r(name)
	return found
}

func (r root) text(name string) string {
	data, _ := r(name)
	return toText(data[:min(len(data), 1<<20)])
}

// number returns the first group of pattern in text, or 0.
func number(text, pattern string) int {
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

func (r root) golang() Project {
	if !r.has("go.mod") && !r.has("go.work") {
		return Project{}
	}
	text := r.text("go.work") + "\n" + r.text("go.mod")
	minor := max(number(text, `(?m)^\s*go\s+1\.(\d\d?)(?:\D|$)`), number(text, `(?m)^\s*toolchain\s+go1\.(\d\d?)(?:\D|$)`))
	// Before 1.21 the go line names the language, not a toolchain.
	if minor < 21 {
		minor = 26
	}
	return Project{fmt.Sprintf("golang:1.%d", minor), []string{"go mod download"}, "go test ./..."}
}

func (r root) rust() Project {
	if !r.has("Cargo.toml") {
		return Project{}
	}
	// The image's rustup honours rust-toolchain.toml by itself.
	return Project{"rust:1", []string{"cargo fetch"}, "cargo test"}
}

func (r root) java() Project {
	if r.has("pom.xml") {
		jdk := r.jdk(number(r.text("pom.xml"), `<(?:maven\.compiler\.(?:release|source)|java\.version|release)>\s*(?:1\.)?(\d\d?)\s*<`))
		return Project{fmt.Sprintf("maven:3-eclipse-temurin-%d", jdk), []string{"mvn -B -q dependency:go-offline"}, "mvn -B test"}
	}
	if !r.has("build.gradle") && !r.has("build.gradle.kts") && !r.has("settings.gradle") && !r.has("settings.gradle.kts") {
		return Project{}
	}
	script := r.text("build.gradle") + r.text("build.gradle.kts")
	jdk := r.jdk(number(script, `(?:JavaLanguageVersion\.of\(|jvmToolchain\(|VERSION_|sourceCompatibility\s*=\s*['"]?)(?:1[._])?(\d\d?)\b`))
	gradle := "gradle --no-daemon"
	if r.has("gradlew") {
		gradle = "bash gradlew --no-daemon"
	}
	return Project{fmt.Sprintf("gradle:jdk%d", jdk), []string{gradle + " dependencies"}, gradle + " test"}
}

// jdk rounds up to a long-term release, for which there are images.
func (r root) jdk(declared int) int {
	want := cmp.Or(number(r.text(".java-version"), `^\s*(?:1\.)?(\d\d?)\b`), declared, 21)
	for _, release := range []int{8, 11, 17, 21} {
		if want <= release {
			return release
		}
	}
	return 25
}

func (r root) ruby() Project {
	if !r.has("Gemfile") {
		return Project{}
	}
	p := Project{"ruby:3.4", []string{"bundle install"}, "bundle exec rake test"}
	pins := r.text(".ruby-version") + "\n" + r.text("Gemfile")
	if match := regexp.MustCompile(`(?m)(?:\A\s*(?:ruby-)?|^\s*ruby\s+['"](?:~>\s*)?)([2-9]\.\d)\b`).FindStringSubmatch(pins); match != nil {
		p.Image = "ruby:" + match[1]
	}
	if r.has(".rspec") {
		p.Accept = "bundle exec rspec"
	}
	return p
}

func (r root) python() (p Project) {
	project := r.text("pyproject.toml")
	run, pytest := "python -m ", strings.Contains(project, "pytest")
	switch {
	case r.has("uv.lock"):
		p.Setup, run = []string{"pip install uv", "uv sync --frozen"}, "uv run python -m "
	case r.has("poetry.lock") || strings.Contains(project, "[tool.poetry]"):
		p.Setup, run = []string{"pip install poetry", "poetry install --no-interaction"}, "poetry run python -m "
	default:
		for _, name := range []string{"requirements.txt", "requirements-dev.txt"} {
			if r.has(name) {
				p.Setup = append(p.Setup, "pip install -r "+name)
			}
		}
		if strings.Contains(project, "[project]") || strings.Contains(project, "[build-system]") || r.has("setup.py") {
			p.Setup = append(p.Setup, "pip install -e .")
		}
		// A pyproject.toml that only sets up tools does not outweigh a package.json.
		if p.Setup == nil && (!r.has("pyproject.toml") || r.has("package.json")) {
			return Project{}
		}
		p.Setup, pytest = append(p.Setup, "pip install pytest"), true
	}
	p.Accept = run + "unittest"
	if pytest {
		p.Accept = run + "pytest"
	}
	var wanted string
	if match := regexp.MustCompile(`(?m)^\s*(?:requires-)?python\s*=\s*["']([^"'\n]*)`).FindStringSubmatch(project); match != nil {
		wanted = match[1]
	}
	minor := cmp.Or(number(r.text(".python-version"), `(?m)^\s*3\.(\d\d?)\b`), pythonMinor(wanted))
	p.Image = fmt.Sprintf("python:3.%d", minor)
	return p
}

// pythonMinor returns the 3.x nearest to the default that a version specifier allows.
func pythonMinor(specifier string) int {
	minor := 13
	if below := number(specifier, `<\s*3\.(\d\d?)\b`); below > 0 {
		minor = min(minor, below-1)
	}
	minor = min(minor, cmp.Or(number(specifier, `<=\s*3\.(\d\d?)\b`), minor))
	minor = max(minor, number(specifier, `(?:>=?|~=|\^)\s*3\.(\d\d?)\b`))
	return cmp.Or(number(specifier, `(?:==\s*|^~?)3\.(\d\d?)\b`), number(specifier, `~=\s*3\.(\d\d?)\.\d`), minor)
}

func (r root) node() Project {
	if !r.has("package.json") {
		return Project{}
	}
	var manifest struct {
		Engines        struct{ Node string }
		Scripts        struct{ Test string }
		PackageManager string
	}
	// A broken manifest gets the defaults, and the install then says what is wrong with it.
	_ = json.Unmarshal([]byte(r.text("package.json")), &manifest)
	const pin = `(?m)^\s*v?([1-9]\d)\b`
	major := cmp.Or(number(r.text(".nvmrc"), pin), number(r.text(".node-version"), pin), nodeMajor(manifest.Engines.Node))
	corepack := "corepack enable"
	if major >= 25 {
		corepack = "npm install --global --force corepack && corepack enable"
	}
	p := Project{fmt.Sprintf("node:%d", major), []string{"npm install --no-package-lock"}, "npm test"}
	switch {
	case r.has("pnpm-lock.yaml"):
		p.Setup, p.Accept = []string{corepack, "pnpm install --frozen-lockfile"}, "pnpm test"
	case r.has("yarn.lock") && number(manifest.PackageManager, `^yarn@(\d)`) < 2 && !r.has(".yarnrc.yml"):
		p.Setup, p.Accept = []string{corepack, "yarn install --frozen-lockfile"}, "yarn test"
	case r.has("yarn.lock"):
		p.Setup, p.Accept = []string{corepack, "yarn install --immutable"}, "yarn test"
	case r.has("package-lock.json") || r.has("npm-shrinkwrap.json"):
		p.Setup = []string{"npm ci"}
	}
	if test := manifest.Scripts.Test; test == "" || strings.Contains(test, "no test specified") {
		p.Accept = ""
	} else if regexp.MustCompile(`(react-scripts|react-app-rewired|craco) test`).MatchString(test) {
		p.Accept = "CI=true " + p.Accept // otherwise these wait for changes, even with no terminal
	}
	return p
}

// nodeMajor returns a major version that the last alternative of an engines range allows.
func nodeMajor(engines string) int {
	engines = engines[strings.LastIndex(engines, "|")+1:]
	major := 22
	if below := number(engines, `<\s*([1-9]\d)\b`); below > 0 {
		major = min(major, below-1)
	}
	major = min(major, cmp.Or(number(engines, `<=\s*([1-9]\d)\b`), major))
	major = max(major, number(engines, `>=?\s*v?([1-9]\d)\b`))
	return cmp.Or(number(engines, `^\s*[\^~=v]?([1-9]\d)\b`), major)
}
