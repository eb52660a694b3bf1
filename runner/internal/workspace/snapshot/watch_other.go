//go:build !linux

package snapshot

import "errors"

// watch exists only on Linux, where sandboxes and runners are. Elsewhere a save looks at every file.
type watch struct{}

func newWatch(int) (*watch, error)                    { return nil, errors.ErrUnsupported }
func (*watch) add(string, string, bool) (bool, error) { return false, errors.ErrUnsupported }
func (*watch) drain(func(string)) error               { return errors.ErrUnsupported }
func (*watch) close()                                 {}
