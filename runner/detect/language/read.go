package language

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/surehand-dev/surehand/runner/detect/source"
)

const (
	maxProjectsRead  = 100 // of one language
	maxProjectsTaken = 8
	// Beside the main project, another is tested if it holds this part of all source, in percent.
	shareOfMainLanguage, shareOfOtherLanguage = 5, 20
)

// Read finds the projects that matter, the main one first, and says how to install and test each.
// wanted are the toolchains that earlier sources named. They outrank the version files.
func Read(files *source.Files, wanted []source.Toolchain) (env source.Environment) {
	s := newSurvey(files)
	main, projects := s.main, s.projects(wanted)
	var total, ofMain, tested int64
	for _, f := range s.files {
		total += f.bytes
		if f.language == main {
			ofMain += f.bytes
		}
	}
	rank := func(p *project) int64 {
		if written(p.language.name) == main {
			return total + p.bytes
		}
		return p.bytes
	}
	slices.SortStableFunc(projects, func(a, b *project) int { return cmp.Compare(rank(b), rank(a)) })
	taken := 0
	var left []source.Remark
	for i, p := range projects {
		isMain := written(p.language.name) == main
		reason := p.whyNot(isMain, total)
		if taken == maxProjectsTaken {
			reason = fmt.Sprintf("only the %d largest projects are tested", maxProjectsTaken)
		}
		if i > 0 && reason != "" {
			left = append(left, source.Remark{Where: p.manifest, Text: reason})
			continue
		}
		taken++
		p.addTo(&env)
		if isMain && len(p.found.Tests) > 0 {
			tested += p.bytes
		}
	}
	if len(left) > maxProjectsTaken {
		more := source.Remark{Where: "the repository", Text: fmt.Sprintf("%d more projects are not tested", len(left)-maxProjectsTaken)}
		left = append(left[:maxProjectsTaken], more)
	}
	env.PassedOver = append(env.PassedOver, left...)
	if tested > 0 && tested < ofMain/3 {
		text := fmt.Sprintf("the projects that can be tested hold only %d%% of the %s code", 100*tested/ofMain, main)
		env.Doubts = append(env.Doubts, source.Remark{Where: projects[0].manifest, Text: text})
	}
	return env
}

// projects reads every folder with a manifest, apart from the members of a workspace.
func (s *survey) projects(wanted []source.Toolchain) (all []*project) {
	for _, l := range languages() {
		if l.read == nil {
			continue
		}
		var found []*project
		for _, dir := range s.folders(l) {
			if slices.ContainsFunc(found, func(p *project) bool { return p.workspace && inside(p.dir, dir) }) {
				continue
			}
			if len(found) == maxProjectsRead {
				s.CannotRead(dir, fmt.Errorf("only %d projects of one language are read", maxProjectsRead))
				break
			}
			p := &project{survey: s, language: l, dir: dir, wanted: wanted, uses: map[string]string{}}
			// A manifest with no tests, inside a project that has some, only configures a part of that project.
			testedAbove := slices.ContainsFunc(found, func(above *project) bool { return len(above.found.Tests) > 0 && inside(above.dir, dir) })
			if l.read(p) && (len(p.found.Tests) > 0 || p.untested != "" || !testedAbove) {
				found = append(found, p)
			}
		}
		s.weigh(l.name, found)
		all = append(all, found...)
	}
	return all
}

// weigh gives each file's bytes to the nearest project above it. The projects come shallowest first.
func (s *survey) weigh(name source.Language, projects []*project) {
	for _, f := range s.files {
		if f.language != name {
			continue
		}
		for _, p := range slices.Backward(projects) {
			if inside(p.dir, f.path) {
				p.bytes += f.bytes
				break
			}
		}
	}
}

// whyNot gives the reason to leave out a project that is not the main one, or "".
func (p *project) whyNot(inMainLanguage bool, total int64) string {
	share := int64(shareOfOtherLanguage)
	if inMainLanguage {
		share = shareOfMainLanguage
	}
	switch {
	case len(p.found.Tests) == 0:
		return cmp.Or(p.untested, "no tests were found")
	case inMainLanguage && p.dir == "":
		return ""
	case p.bytes == 0 || 100*p.bytes < share*total:
		return fmt.Sprintf("it holds less than %d%% of the code", share)
	}
	return ""
}

func (p *project) addTo(env *source.Environment) {
	p.followDependencies()
	if len(p.found.Tests) > 0 && slices.ContainsFunc(p.survey.Unreadable, func(r source.Remark) bool { return r.Where == p.manifest }) {
		p.doubt(p.manifest, "it could not be read")
	}
	if len(p.found.Tests) == 0 {
		env.PassedOver = append(env.PassedOver, source.Remark{Where: p.manifest, Text: cmp.Or(p.untested, "no tests were found")})
	}
	if len(env.Toolchains) == 0 {
		env.Image = p.found.Image
	}
	env.History = cmp.Or(env.History, p.found.History)
	env.Toolchains = appendNew(env.Toolchains, p.found.Toolchains, func(t source.Toolchain) string { return string(t.Language) })
	env.Packages = appendNew(env.Packages, p.found.Packages, func(f source.Found[string]) string { return f.Value })
	env.Env = appendNew(env.Env, p.found.Env, func(v source.Variable) string { return v.Name })
	env.Setup = appendNew(env.Setup, p.found.Setup, func(s source.Step) string { return s.Dir + "\n" + s.Run })
	env.Tests = append(env.Tests, p.found.Tests...)
	env.PassedOver = append(env.PassedOver, p.found.PassedOver...)
	env.Doubts = append(env.Doubts, p.found.Doubts...)
}

func appendNew[T any](have, more []T, key func(T) string) []T {
	for _, item := range more {
		if !slices.ContainsFunc(have, func(old T) bool { return key(old) == key(item) }) {
			have = append(have, item)
		}
	}
	return have
}
