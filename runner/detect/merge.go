package detect

import (
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/language"
	"github.com/surehand-dev/surehand/runner/detect/source"
)

// merge decides, language by language, which source is believed.
func merge(files *source.Files, s sources, main source.Language) Found {
	b := builder{files: files}
	tested := len(s.ci.Tests)+len(s.copilot.Tests) > 0
	if tested || len(s.ci.Services)+len(s.copilot.Services) > 0 {
		s.container = onlyVersions(s.container)
	}
	for _, from := range []*source.Environment{&s.copilot, &s.ci, &s.container, &s.manifests} {
		if image := from.Image; image.Value == config.Host || image.Value == config.Local {
			from.Image = source.Found[string]{}
			b.passOver(image.From, fmt.Sprintf("the image %q would not be a container", image.Value))
		}
		b.PassedOver = append(b.PassedOver, from.PassedOver...)
		b.Doubts = append(b.Doubts, from.Doubts...)
	}
	if tested {
		b.PassedOver = append(b.PassedOver, s.trustWorkflows(main)...)
	}
	tests := s.tests()
	b.images(s.image(), s.toolchainImages(main))
	b.packages(slices.Concat(s.copilot.Packages, s.ci.Packages, s.container.Packages, s.manifests.Packages))
	b.setup(s.setup())
	b.services(slices.Concat(s.copilot.Services, s.ci.Services, s.container.Services, s.manifests.Services))
	b.env(slices.Concat(s.copilot.Env, s.ci.Env, s.container.Env, s.manifests.Env, s.githubsVariables()))
	b.fetched(s)
	b.doubtUntested(tests, main)
	b.accept(tests)
	b.Unreadable = files.Unreadable
	return b.Found
}

// family is the same for the languages that run the same source files.
func family(name source.Language) source.Language {
	if name == source.Bun || name == source.Deno {
		return source.Node
	}
	return name
}

func of(name source.Language, steps []source.Step) []source.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step source.Step) bool { return family(step.Language) != family(name) })
}

// onlyVersions leaves out what a development container adds for a person's comfort, where a workflow shows what the tests need.
func onlyVersions(container source.Environment) source.Environment {
	kept := source.Environment{Toolchains: container.Toolchains}
	if container.Image.Value != "" || len(container.Packages)+len(container.Setup)+len(container.Services)+len(container.Env)+len(container.PassedOver) > 0 {
		kept.PassedOver = []source.Remark{{Where: "the development container", Text: "only its versions are taken, as the workflows say what the tests need"}}
	}
	return kept
}

// trustWorkflows drops what the workflows run the tests without: any language but the main one that none of them names,
// and the variables of a check whose place theirs takes.
func (s *sources) trustWorkflows(main source.Language) (passedOver []source.Remark) {
	used := map[source.Language]bool{"": true, family(main): true}
	for _, from := range []source.Environment{s.copilot, s.ci} {
		for _, toolchain := range from.Toolchains {
			used[family(toolchain.Language)] = true
		}
		for _, step := range slices.Concat(from.Setup, from.Tests) {
			used[family(step.Language)] = true
		}
	}
	for _, test := range s.manifests.Tests {
		if !used[family(test.Language)] {
			passedOver = append(passedOver, source.Remark{Where: test.From, Text: fmt.Sprintf("`%s`: the workflows test without %s", inDir(test), test.Language)})
		}
	}
	unusedStep := func(step source.Step) bool { return !used[family(step.Language)] }
	unused := func(toolchain source.Toolchain) bool { return !used[family(toolchain.Language)] }
	s.container.Toolchains = slices.DeleteFunc(s.container.Toolchains, unused)
	// A toolchain with no tests of its own builds a part of another language's project.
	s.manifests.Toolchains = slices.DeleteFunc(slices.Clone(s.manifests.Toolchains), func(toolchain source.Toolchain) bool {
		return unused(toolchain) && len(of(toolchain.Language, s.manifests.Tests)) > 0
	})
	s.manifests.Setup, s.manifests.Tests = slices.DeleteFunc(s.manifests.Setup, unusedStep), slices.DeleteFunc(s.manifests.Tests, unusedStep)
	s.manifests.Env = slices.DeleteFunc(s.manifests.Env, func(v source.Variable) bool {
		return v.OnlyFor != "" && len(of(v.OnlyFor, slices.Concat(s.copilot.Tests, s.ci.Tests))) > 0
	})
	return passedOver
}

// githubsVariables are those that no workflow needs to name. Node's suites go by CI for watching, snapshots and time limits.
func (s sources) githubsVariables() []source.Variable {
	tests := of(source.Node, s.ci.Tests)
	if len(tests) == 0 {
		return nil
	}
	return []source.Variable{{Name: "CI", Value: "true", From: tests[0].From}}
}

// tests takes each language's from the first source that has any.
func (s sources) tests() (tests []source.Step) {
	for _, from := range s.inOrder() {
		earlier := tests
		for _, test := range from.Tests {
			if len(of(test.Language, earlier)) == 0 {
				tests = append(tests, test)
			}
		}
	}
	return tests
}

// setup takes each language's from the first source that has any, and from the source of its tests, which rely on it.
// The manifests' steps go first, as they only install, and those of a workflow may build on that.
func (s sources) setup() (steps []source.Step) {
	all := s.inOrder()
	for _, i := range []int{3, 0, 1, 2} {
		for _, step := range all[i].Setup {
			first := slices.IndexFunc(all, func(from source.Environment) bool { return len(of(step.Language, from.Setup)) > 0 })
			tested := slices.IndexFunc(all, func(from source.Environment) bool { return len(of(step.Language, from.Tests)) > 0 })
			if i == first || i == tested || step.Language == "" {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// image is the one that a source names, unless an earlier source has chosen toolchains.
func (s sources) image() source.Found[string] {
	for _, from := range []source.Environment{s.copilot, s.ci, s.container} {
		if from.Image.Value != "" || len(from.Toolchains) > 0 {
			return from.Image
		}
	}
	return source.Found[string]{}
}

// toolchainImages lets the manifests choose the image of their first language, as they know its build tool.
func (s sources) toolchainImages(main source.Language) (images []source.Found[string]) {
	for i, toolchain := range s.toolchains(main) {
		image := source.Found[string]{Value: language.Image(toolchain), From: toolchain.From}
		if own := s.manifests; own.Image.Value != "" && len(own.Toolchains) > 0 && own.Toolchains[0].Language == toolchain.Language {
			image = own.Image
		}
		// A C compiler is not moved between images, and most have one.
		if toolchain.Language != source.C || i == 0 && s.image().Value == "" {
			images = append(images, image)
		}
	}
	return images
}

// toolchains has each language once, at the first version that a source gives, and the main one first.
func (s sources) toolchains(main source.Language) (chosen []source.Toolchain) {
	named := slices.Concat(s.copilot.Toolchains, s.ci.Toolchains, s.container.Toolchains)
	all := slices.Concat(named, s.manifests.Toolchains)
	for _, step := range slices.Concat(s.tests(), s.setup()) { // GitHub's runners have many languages that no step installs
		all = append(all, source.Toolchain{Language: step.Language, From: step.From})
	}
	for _, toolchain := range all {
		same := func(other source.Toolchain) bool { return other.Language == toolchain.Language }
		inImage := s.image().Value != "" && toolchain.Language == main && !slices.ContainsFunc(named, same)
		switch i := slices.IndexFunc(chosen, same); {
		case toolchain.Language == "" || inImage:
		case i >= 0 && chosen[i].Version == "" && toolchain.Version != "":
			chosen[i] = toolchain
		case i < 0 && toolchain.Language == main:
			chosen = slices.Insert(chosen, 0, toolchain)
		case i < 0:
			chosen = append(chosen, toolchain)
		}
	}
	return chosen
}
