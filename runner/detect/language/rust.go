package language

import (
	"maps"
	"path"
	"slices"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func rust() language {
	return language{
		name: source.Rust, extensions: "rs", manifests: "Cargo.toml", read: readRust,
		versionFiles: "rust-toolchain.toml rust-toolchain", aliases: "rust", image: rustImage,
		packages: table{
			{"bindgen librocksdb-sys rocksdb", "clang libclang-dev"},
			{"cmake rdkafka", "cmake"},
			{"prost-build tonic-build tonic-prost-build", "protobuf-compiler libprotobuf-dev"},
			{"alsa alsa-sys cpal rodio", "libasound2-dev"},
			{"libudev libudev-sys udev gilrs serialport", "libudev-dev"},
			{"bevy", "libasound2-dev libudev-dev libwayland-dev libxkbcommon-dev"},
			{"dbus libdbus-sys", "libdbus-1-dev"},
			{"gtk", "libgtk-3-dev"},
			{"gtk4", "libgtk-4-dev"},
			{"tauri wry", "libwebkit2gtk-4.1-dev"},
			{"pyo3", "python3-dev"},
		},
		programs: "cargo", recognize: recognizeCargo, linters: "rustfmt",
	}
}

// rustImage gives a channel such as nightly the newest image, whose rustup then follows rust-toolchain.toml.
func rustImage(version string) string {
	if release := match(version, `^=?(1\.\d{2,3}(?:\.\d)?)(?:$|[.-])`); release != "" {
		return "rust:" + release
	}
	return "rust:1"
}

type cargoDependencies struct {
	Dependencies map[string]any
	Dev          map[string]any `toml:"dev-dependencies"`
	Build        map[string]any `toml:"build-dependencies"`
}

type cargoWorkspace struct {
	cargoDependencies
	Members, Exclude []string
}

// useCargo notes the dependencies in one Cargo.toml, and returns its workspace, if it has one.
func useCargo(p *project, file string) *cargoWorkspace {
	manifest := readTOML[struct {
		cargoDependencies
		Workspace *cargoWorkspace
	}](p, file)
	lists := []map[string]any{manifest.Dependencies, manifest.Dev, manifest.Build}
	if manifest.Workspace != nil {
		lists = append(lists, manifest.Workspace.Dependencies)
	}
	for _, dependencies := range lists {
		p.use(file, slices.Collect(maps.Keys(dependencies))...)
	}
	return manifest.Workspace
}

func readRust(p *project) bool {
	if !p.claim("Cargo.toml") {
		return false
	}
	test := "cargo test"
	if workspace := useCargo(p, "Cargo.toml"); workspace != nil {
		p.workspace, test = true, "cargo test --workspace"
		for _, member := range p.members("Cargo.toml") {
			isMember := func(pattern string) bool {
				matched, _ := path.Match(path.Clean(pattern), path.Dir(member))
				return matched
			}
			if slices.ContainsFunc(workspace.Members, isMember) && !slices.ContainsFunc(workspace.Exclude, isMember) {
				useCargo(p, member)
			}
		}
	}
	// rust-version is the oldest compiler that works, which the tests' own dependencies often outgrow.
	p.need(source.Rust, "")
	p.setup("cargo fetch")
	p.test(test)
	return true
}

func recognizeCargo(c command) verdict {
	verb, rest := c.subcommand("--config -Z --color")
	switch {
	case verb == "nextest" && firstOf(rest.args) == "run":
		return c.is(Test)
	case verb == "test" && c.has("--no-run"):
		return c.is(Build)
	}
	return c.is(verbs{install: "fetch", build: "build b", test: "test t", lint: "clippy fmt check doc deny audit", publish: "publish release"}.kind(verb))
}
