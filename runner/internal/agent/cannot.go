package agent

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/result"
)

// Cannot stops the leg over something that the user can put right.
func Cannot(format string, args ...any) error {
	return &Stop{Ending: result.Other, Reason: fmt.Sprintf(format, args...)}
}
