// Package changeset is a change to a git tree as plain data, and the rules that decide whether it may be published.
package changeset

// Mode is a git file mode.
type Mode uint32

// The modes that a change set may carry.
const (
	Deleted    Mode = 0
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// The limits of one change set, which Oversize applies.
const (
	maxFiles = 10_000
	maxBytes = 200 << 20
	// MaxFileBytes is GitHub's own limit.
	MaxFileBytes = 100 << 20
)

// Entry is the state of one path. Paths are bytes, as git has them: they need not be UTF-8.
type Entry struct {
	Path string
	Mode Mode
	// Data is a file's bytes, a link's target, or a submodule's commit in hex.
	Data []byte
}

// Set lists the paths that differ from the commit Base.
type Set struct {
	Base    string
	Entries []Entry
}
