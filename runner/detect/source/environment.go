// Package source is what the readers of a repository share: its files, and the shape of what they find.
package source

import "github.com/surehand-dev/surehand/runner/config"

// Environment is what one source says about running the tests. What it leaves empty, a later source fills.
type Environment struct {
	// Image is set only by a source that names one, or a Dockerfile. Otherwise the first toolchain gives it.
	Image      Found[string]
	Toolchains []Toolchain
	// Packages are Debian's.
	Packages []Found[string]
	Setup    []Step
	Tests    []Step
	Services []Service
	Env      []Variable
	// History, Submodules and LFS are set where the tests need them.
	History, Submodules, LFS Found[bool]
	PassedOver               []Remark
	// Doubts are reasons to suggest no check.
	Doubts []Remark
}

// Found is a value with its origin, such as ".nvmrc" or ".github/workflows/ci.yml, job test". From is empty when there is none.
type Found[T string | bool] struct {
	Value T
	From  string
}

// Language names a toolchain. Kotlin is Java, and C++ is C.
type Language string

// These are the languages that are understood.
const (
	Go     Language = "go"
	Node   Language = "node"
	Bun    Language = "bun"
	Deno   Language = "deno"
	Python Language = "python"
	Rust   Language = "rust"
	Java   Language = "java"
	Ruby   Language = "ruby"
	DotNet Language = "dotnet"
	PHP    Language = "php"
	Elixir Language = "elixir"
	C      Language = "c"
)

// Toolchain is a language at a version, as its source wrote it: "1.26.x", "lts/*", ">=3.9", or empty for any.
type Toolchain struct {
	Language Language
	Version  string
	From     string
}

// Step is a shell command.
type Step struct {
	Run string
	// Dir is where it runs, from the repository's root, which is the empty one.
	Dir string
	// Language is the one whose dependencies it installs or whose tests it runs, if that is known.
	Language Language
	From     string
}

// Service is a container that the tests need.
type Service struct {
	config.Service
	Name, From string
}

// Variable is one that the tests need.
type Variable struct {
	Name, Value, From string
	// OnlyFor is set if only the same source's tests of that language are known to work with it.
	OnlyFor Language
}

// Remark says something about a place: a file, perhaps with a job and a step.
type Remark struct{ Where, Text string }
