package language

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

func c() language {
	return language{
		name: source.C, extensions: "c h cc cpp cxx hh hpp hxx", manifests: "CMakeLists.txt configure.ac " + makefiles, read: readC,
		image: func(string) string { return "buildpack-deps:trixie" },
		packages: table{
			{"gtest", "libgtest-dev libgmock-dev"},
			{"catch2", "catch2"},
			{"boost", "libboost-all-dev"},
			{"eigen3", "libeigen3-dev"},
			{"fmt", "libfmt-dev"},
			{"protobuf", "protobuf-compiler libprotobuf-dev"},
			{"gflags", "libgflags-dev"},
			{"sdl2", "libsdl2-dev"},
			{"bison", "bison"},
			{"flex", "flex"},
			{"tclsh", "tcl"},
		},
		programs: "cmake ctest ninja", recognize: recognizeCMake,
		builders: "configure autoreconf", linters: "clang-format clang-tidy cppcheck",
	}
}

func readC(p *project) bool {
	hasSource := slices.ContainsFunc(p.survey.files, func(f file) bool { return f.language == source.C && inside(p.dir, f.path) })
	// Beside another language, C is an extension that the other's build compiles.
	if p.survey.main != source.C && p.survey.main != "" {
		return false
	}
	switch {
	case p.claim("CMakeLists.txt"):
		readCMake(p)
	case hasSource && p.claim(makefiles+" configure.ac"):
		readMake(p)
	default:
		return false
	}
	p.workspace = true
	p.need(source.C, "")
	return true
}

func readCMake(p *project) {
	text := code(p.text("CMakeLists.txt"))
	all := text + code(p.texts("test/CMakeLists.txt tests/CMakeLists.txt src/CMakeLists.txt"))
	p.use("CMakeLists.txt", matches(all, `(?i)find_package\s*\(\s*(\w+)[^)]*\bREQUIRED`)...)
	p.install(p.manifest, "cmake")
	dir := "build"
	if p.has(dir) {
		dir = "cmake-build"
	}
	configure := "cmake -S . -B " + dir
	for _, option := range matches(text, `(?i)option\s*\(\s*((?:[a-z0-9]+_){0,2}(?:build_?|enable_|with_)?(?:unit_?)?test(?:s|ing)?)\s`) {
		if !list("FUZZ CUDA PERF BENCH DISABLE NO_ SKIP INSTALL INTEGRATION GTEST SLOW LONG SYSTEM VALGRIND").within(strings.ToUpper(option)) && !strings.Contains(configure, option+"=") {
			configure += " -D" + option + "=ON"
		}
	}
	// The build folder ignores itself, so that it is never part of a change.
	p.setup(configure + " && echo '*' > " + dir + "/.gitignore")
	if list("enable_testing ctest add_test discover_tests").within(strings.ToLower(all)) {
		p.test("cmake --build " + dir + ` --parallel "$(nproc)" && ctest --test-dir ` + dir + " --output-on-failure --no-tests=error")
	}
}

func readMake(p *project) {
	const build = `make -j"$(nproc)" && `
	if p.first(makefiles) == "" {
		if !p.has("configure") {
			p.setup("autoreconf --install")
		}
		p.setup("./configure")
		p.test(build + "make check")
		return
	}
	if p.has("runtest") {
		p.use("runtest", matches(p.text("runtest"), `(tclsh)`)...)
	}
	rules := parseMakefile(p.text(p.first(makefiles))).rules
	for _, target := range []string{"test", "check", "tests"} {
		if _, found := rules[target]; found {
			p.test(build + "make " + target)
			return
		}
	}
}

// compilesC reports whether make builds C here, from its own file or from one that CMake or configure writes.
func compilesC(c command, makefile string) bool {
	if makefile == "" {
		return c.files.Has("CMakeLists.txt") || c.files.Has("configure.ac")
	}
	otherLanguage := slices.ContainsFunc(list("go.mod Cargo.toml pyproject.toml setup.py mix.exs").all(), c.files.Has)
	return !otherLanguage && list("$(CC) $(CXX) ${CC} ${CXX} CFLAGS CXXFLAGS").within(makefile)
}

func recognizeCMake(c command) verdict {
	switch {
	case c.program == "ctest", list("test check").has(c.option("--target -t")), c.program == "ninja" && c.has("test check"):
		return c.is(Test)
	case c.has("-E -P --install --version"):
		return c.is(Unknown)
	}
	return c.is(Build)
}
