package gitcli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	// MaxLFSPointerBytes is Git LFS's own limit.
	MaxLFSPointerBytes = 1024
	lfsPointerForm     = "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"
)

// LFSPointer is what git stores in place of a file that is kept in Git LFS.
type LFSPointer struct {
	// ID is the SHA-256 of the file, in hexadecimal.
	ID   string `json:"oid"`
	Size int64  `json:"size"`
}

// ParseLFSPointer takes only the one spelling that Git LFS writes, so that the file leads back to the very same blob.
func ParseLFSPointer(blob string) (p LFSPointer, ok bool) {
	_, err := fmt.Sscanf(blob, lfsPointerForm, &p.ID, &p.Size)
	return p, err == nil && len(p.ID) == 64 && strings.Trim(p.ID, "0123456789abcdef") == "" && p.Size >= 0 && p.String() == blob
}

// String is the pointer as git stores it.
func (p LFSPointer) String() string { return fmt.Sprintf(lfsPointerForm, p.ID, p.Size) }

// LFSObjects is the folder in which a git directory keeps its LFS files.
func LFSObjects(gitDir string) string { return filepath.Join(gitDir, "lfs", "objects") }

// Path is the file's place in such a folder.
func (p LFSPointer) Path(objects string) string {
	return filepath.Join(objects, p.ID[:2], p.ID[2:4], p.ID)
}

// IsIn reports whether the folder has the file.
func (p LFSPointer) IsIn(objects string) bool {
	info, err := os.Stat(p.Path(objects))
	return err == nil && info.Mode().IsRegular() && info.Size() == p.Size
}

// DescribeMissingLFS starts a sentence about count files that are not at hand, of which path is the first.
func DescribeMissingLFS(path string, count int) string {
	if count == 1 {
		return fmt.Sprintf("The Git LFS file %.200q is only a pointer", path)
	}
	return fmt.Sprintf("%d Git LFS files are only pointers, such as %.200q", count, path)
}
