package detect

import (
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// CheckFor returns the suggested check for a verification that has none, and tells v so, with all that casts doubt on it.
func (f Found) CheckFor(v *result.Verification) config.Accept {
	v.Detected = f.Config.Accept != nil
	remarks := slices.Concat(f.Doubts, f.Unreadable)
	for _, remark := range remarks[:min(len(remarks), maxRemarks)] {
		v.Remarks = append(v.Remarks, text.OneLine(remark.Where+": "+remark.Text, 2*lineRunes))
	}
	return f.Config.Accept
}
