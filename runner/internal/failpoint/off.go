//go:build !chaos

// Package failpoint names the points of the protocol at which the chaos suite kills the process.
package failpoint

// Reach does nothing unless the program is built with the tag chaos.
func Reach(string, int) {}

// ReachWithParent is Reach for a point in a worker.
func ReachWithParent(string, int) {}
