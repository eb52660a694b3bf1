package changeset

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/result"
)

const (
	// maxHops is how many links Linux follows.
	maxHops = 40
	// maxSteps bounds the path components that resolving one link may visit.
	maxSteps = 1000
)

// checkLinks refuses each new link that is unsafe, and each old one that the change makes unsafe.
func checkLinks(base, final tree) (refused []result.Refusal) {
	links := final.links()
	faultBefore, faultNow := linkFaults(base.links()), linkFaults(links)
	for _, link := range links {
		old := base[link.Path]
		switch fault := faultNow(link); {
		case fault == "":
		case old.Mode != Symlink || !bytes.Equal(old.Data, link.Data):
			refused = append(refused, refusal(link.Path, "the link "+fault, "give it a relative target inside the repository, or remove it"))
		case faultBefore(old) == "":
			refused = append(refused, refusal(link.Path, "through another link that changed, this link now "+fault, "undo the change to the other link"))
		}
	}
	return refused
}

func (t tree) links() (links []Entry) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if t[name].Mode == Symlink && checkPath(name) == nil {
			links = append(links, t[name])
		}
	}
	return links
}

// linkFaults gives a function that says what is wrong with a link, if anything. That follows links both as Linux does,
// and as a system does that ignores case and splits at backslashes.
func linkFaults(links []Entry) func(Entry) string {
	exact := newResolver(links, func(name string) []string { return strings.Split(name, "/") })
	loose := newResolver(links, func(name string) []string { return components(strings.ToLower(name)) })
	return func(link Entry) string {
		if len(link.Data) == 0 || len(link.Data) > maxPathBytes || bytes.IndexByte(link.Data, 0) >= 0 {
			return "has no valid target"
		}
		return cmp.Or(exact.fault(link), loose.fault(link))
	}
}

type resolver struct {
	root  *node
	split func(string) []string
}

// node is a link, or a folder above one.
type node struct {
	children map[string]*node
	target   string
}

func newResolver(links []Entry, split func(string) []string) resolver {
	root := &node{}
	for _, link := range links {
		at := root
		for _, name := range split(link.Path) {
			if at.children == nil {
				at.children = map[string]*node{}
			}
			if at.children[name] == nil {
				at.children[name] = &node{}
			}
			at = at.children[name]
		}
		at.target = string(link.Data[:min(len(link.Data), maxPathBytes)])
	}
	return resolver{root, split}
}

func (r resolver) fault(link Entry) string {
	const leaves = "leads out of the repository"
	folders, elsewhere := []*node{r.root}, &node{}
	names := r.split(link.Path)
	for _, name := range names[:len(names)-1] {
		folders = append(folders, folders[len(folders)-1].children[name])
	}
	if isAbsolute(string(link.Data)) {
		return leaves
	}
	ahead := r.split(string(link.Data))
	for hops, steps := 0, 0; len(ahead) > 0; steps++ {
		name := ahead[0]
		ahead = ahead[1:]
		next := cmp.Or(folders[len(folders)-1].children[name], elsewhere)
		switch {
		case hops >= maxHops || steps+len(ahead) > maxSteps:
			return "loops, or takes too many steps to follow"
		case name == "" || name == ".":
		case name == ".." && len(folders) == 1, isAbsolute(next.target):
			return leaves
		case name == "..":
			folders = folders[:len(folders)-1]
		case isGitFolder(name):
			return "leads into .git"
		case next.target != "":
			ahead = append(r.split(next.target), ahead...)
			hops++
		default:
			folders = append(folders, next)
		}
	}
	return ""
}
