package detect

import (
	"cmp"
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect/source"
	"github.com/surehand-dev/surehand/runner/text"
)

var (
	submoduleLine = text.Pattern(`(?im)^[ \t]*\[submodule\s`)
	lfsLine       = text.Pattern(`(?m)^[ \t]*[^#\s].*\sfilter=lfs(\s|$)`)
)

// fetched says what the tests need of git besides the base's own files.
func (b *builder) fetched(s sources) {
	var history, submodules, lfs source.Found[bool]
	for _, from := range slices.Backward(s.inOrder()) {
		history, submodules, lfs = cmp.Or(needed(from.History), history), cmp.Or(needed(from.Submodules), submodules), cmp.Or(needed(from.LFS), lfs)
	}
	if history.Value {
		b.Config.History, b.Origins = config.FullHistory, append(b.Origins, Origin{"history", config.FullHistory, history.From})
	}
	if submoduleLine().MatchString(b.files.Text(".gitmodules")) {
		b.Config.Submodules, b.Origins = new(true), append(b.Origins, Origin{"submodules", "true", cmp.Or(submodules.From, ".gitmodules")})
	}
	if lfs.Value || lfsLine().MatchString(b.files.Text(".gitattributes")) {
		b.Config.LFS, b.Origins = new(true), append(b.Origins, Origin{"lfs", "true", cmp.Or(lfs.From, ".gitattributes")})
	}
}

func needed(found source.Found[bool]) source.Found[bool] {
	if !found.Value {
		return source.Found[bool]{}
	}
	return found
}
