//go:build !linux

package process

// AdoptOrphans does nothing here, so a process that leaves its group escapes Run.
func AdoptOrphans() error { return nil }

// Conceal does nothing here.
func Conceal() error { return nil }

func children() []int { return nil }
