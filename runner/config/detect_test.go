package config

import (
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	type files map[string]string
	for _, c := range []struct {
		files files
		want  string
	}{
		{nil, "buildpack-deps:bookworm||"},
		{files{"go.mod": "module x\r\n\r\ngo 1.24.2\r\n", "package.json": "{}"}, "golang:1.24|go mod download|go test ./..."},
		{files{"go.mod": "go 1.22\ntoolchain go1.25.1"}, "golang:1.25|"},
		{files{"go.mod": "go 1.13"}, "golang:1.26|"},
		{files{"go.mod": "go 1.23; touch x"}, "golang:1.23|go mod download|"},
		{files{"package.json": `{"scripts":{"test":"react-scripts test"}}`, "package-lock.json": ""}, "node:22|npm ci|CI=true npm test"},
		{files{"package.json": `{"scripts":{"test":"jest"}}`, "package-lock.json": "", ".nvmrc": "\ufeffv20.11.0\n"}, "node:20|npm ci|npm test"},
		{files{"package.json": `{"engines":{"node":">=14"}}`, "pnpm-lock.yaml": ""}, "node:22|corepack enable;pnpm install --frozen-lockfile|"},
		{files{"package.json": `{"engines":{"node":"^18 || ^20"}}`, "yarn.lock": ""}, "node:20|corepack enable;yarn install --frozen-lockfile|"},
		{files{"package.json": `{"engines":{"node":">=24"},"packageManager":"yarn@4.1.0"}`, "yarn.lock": ""}, "node:24|corepack enable;yarn install --immutable|"},
		{files{"package.json": "{", ".nvmrc": "$(touch x)/image"}, "node:22|npm install --no-package-lock|"},
		{files{"pyproject.toml": "requires-python = \">=3.9,<3.12\"\npytest", "uv.lock": ""}, "python:3.11|pip install uv;uv sync --frozen|uv run python -m pytest"},
		{files{"pyproject.toml": "[tool.poetry]\npython = \"^3.14\""}, "python:3.14|pip install poetry;poetry install --no-interaction|poetry run python -m unittest"},
		{files{"pyproject.toml": "[project]\nrequires-python = \"==3.10.*\""}, "python:3.10|pip install -e .;pip install pytest|python -m pytest"},
		{files{"requirements.txt": "", ".python-version": "3.12.1"}, "python:3.12|pip install -r requirements.txt;"},
		{files{"package.json": "{}", "pyproject.toml": "[tool.ruff]"}, "node:22|"},
		{files{"Cargo.toml": ""}, "rust:1|cargo fetch|cargo test"},
		{files{"pom.xml": "<maven.compiler.source>1.8</maven.compiler.source>"}, "maven:3-eclipse-temurin-8|"},
		{files{"build.gradle.kts": "JavaLanguageVersion.of(16)", "gradlew": ""}, "gradle:jdk17|bash gradlew"},
		{files{"Gemfile": "ruby '3.2.1'", ".rspec": ""}, "ruby:3.2|bundle install|bundle exec rspec"},
		{files{"Gemfile": "", ".ruby-version": "ruby-3.3.0 && touch x"}, "ruby:3.3|bundle install|"},
	} {
		p := Detect(func(name string) ([]byte, bool) {
			text, found := c.files[name]
			return []byte(text), found
		})
		got := p.Image + "|" + strings.Join(p.Setup, ";") + "|" + p.Accept
		if !strings.HasPrefix(got, c.want) || strings.Contains(got, "touch") || (Config{Image: p.Image, Setup: p.Setup}).Check() != nil {
			t.Errorf("%q: got %q, want %q", c.files, got, c.want)
		}
	}
}
