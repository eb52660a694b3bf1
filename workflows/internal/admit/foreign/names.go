package foreign

import (
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/text"
)

// maxNameBytes bounds all the different names that one text may keep, beyond the commonNames.
const maxNameBytes = 80

var (
	// commonNames are always kept, since a fixed list can carry no message.
	commonNames = strings.Fields(`article aside audio body button canvas datalist dialog fieldset footer form head header html input label
		link main math meta nav noscript object optgroup option progress section select slot svg template video
		any bool boolean byte char double error float int integer long never null number str string undefined unknown void
		e f32 f64 i32 i64 k t u8 u32 u64 usize v`)
	// layout elements are meant as HTML even without an end tag.
	layout  = append([]string{"br", "hr", "wbr", "thead", "tbody"}, selfEnding...)
	nameTag = text.Pattern(`^<[A-Za-z][A-Za-z0-9-]{0,23} ?/?>$`)
)

// names picks the tags that an author typed as words, as in List<Widget>. GitHub swallows them, so a reader cannot
// check them: they must be short, few, and parted by text that shows.
type names struct {
	kept []string
	// owed is how many runs of words the page must have before the next name.
	owed int
}

// follow notes that markup which a reader cannot see stands after this many runs of words.
func (n *names) follow(seen int) { n.owed = seen + 1 }

// keeps is asked about a start tag that is never closed.
func (n *names) keeps(name, written string, seen int) bool {
	switch {
	case !nameTag().MatchString(written):
		return false
	case slices.Contains(commonNames, name):
		return true
	case slices.Contains(layout, name), seen < n.owed:
		return false
	case slices.Contains(n.kept, name):
		return true
	case len(strings.Join(n.kept, ""))+len(name) > maxNameBytes:
		return false
	}
	n.kept = append(n.kept, name)
	return true
}
