package verify

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/detect/tree"
)

// baseFiles is the commit that the whole change is measured against. A file is fetched from the worker when it is read.
func (c *Checker) baseFiles(ctx context.Context) (fs.FS, error) {
	from := cmp.Or(c.Workspace.Person(), c.Sandbox())
	listing, err := from.Listing(ctx)
	if err != nil {
		return nil, err
	}
	atHand := map[string]changeset.Entry{}
	for _, entry := range c.Change.Before {
		if len(entry.Data) > 0 {
			atHand[entry.Path] = entry
		}
	}
	if c.Earlier != nil {
		for _, entry := range c.Earlier.Undo.Entries {
			atHand[entry.Path] = entry
		}
	}
	var files []tree.File
	for _, entry := range listing {
		if _, known := atHand[entry.Path]; !known {
			files = append(files, tree.File{Path: entry.Path, Mode: uint32(entry.Mode), Read: func() (int64, []byte, error) {
				blob, err := from.Blob(ctx, string(entry.Data))
				return blob.Size, blob.Data, err
			}})
		}
	}
	for _, entry := range atHand {
		if entry.Mode != changeset.Deleted {
			files = append(files, tree.File{Path: entry.Path, Mode: uint32(entry.Mode), Read: func() (int64, []byte, error) {
				return int64(len(entry.Data)), entry.Data, nil
			}})
		}
	}
	return tree.Listed(files), nil
}
