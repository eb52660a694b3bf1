package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestEnvironmentMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"history: all":                                 "history: unknown value",
		"image: ../Dockerfile":                         "not a file in the repository",
		"image: /etc/Dockerfile":                       "not a file in the repository",
		"image: ./":                                    "not a file in the repository",
		"toolchains: [host]":                           "toolchains[0]",
		"toolchains: [Dockerfile]":                     "is not an image",
		"toolchains: [a, b, c, d, e, f, g, h, i]":      "limit of 8",
		"toolchains: 'node:${{ matrix.node }}'":        "only in a workflow",
		"services: {db: {port: 1}}":                    "has no image",
		"services: {a b: {image: a}}":                  "not a host's name",
		"services: {db: {image: a, port: 70000}}":      "services.db.port: 70000 is out of range",
		"services: {db: {image: a, port: 443}}":        "the sandbox itself uses",
		"services: {db: {image: a, env: {1A: b}}}":     "services.db.env.1A",
		"services: {db: {image: a, health: '${{a}}'}}": "services.db.health: GitHub fills",
		"services:\n  a: {image: a, port: 1}\n  b: {image: a, port: 2, container_port: 1}": "c.yml:3:",
	} {
		if _, err := Parse("c.yml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestDockerfile(t *testing.T) {
	for image, want := range map[string]string{
		"Dockerfile": "Dockerfile", ".devcontainer/Containerfile": ".devcontainer/Containerfile", "ci/Dockerfile.test": "ci/Dockerfile.test",
		"ci/test.dockerfile": "ci/test.dockerfile", "./ci/image": "ci/image",
		"": "", "host": "", "node:22": "", "example.com/dockerfile-tools": "", "example.com/dockerfile:1": "",
	} {
		if c := (Config{Image: image}); c.Dockerfile() != want || c.Check() != nil {
			t.Errorf("%q: got %q, %v", image, c.Dockerfile(), c.Check())
		}
	}
}

func TestTheEnvironmentAcrossLayers(t *testing.T) {
	lower := Config{Toolchains: []string{"node:22"}, Services: map[string]Service{"db": {Image: "a"}}, History: FullHistory, Submodules: new(true), LFS: new(true)}
	if got := (Config{}).Over(lower); !reflect.DeepEqual(got, lower) {
		t.Errorf("unset keys give %+v", got)
	}
	for _, text := range []string{"services: {}", "services: {cache: {image: b}}"} {
		upper, err := Parse("c.yml", []byte(text+"\ntoolchains: []\nhistory: None\nsubmodules: false\nlfs: false"))
		if got := upper.Over(lower); err != nil || !reflect.DeepEqual(got, upper) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}
