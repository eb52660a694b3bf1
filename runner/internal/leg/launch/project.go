package launch

import (
	"path/filepath"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const maxManifestBytes = 1 << 20

// manifests reads a file at a repository's root. A long one may come back empty: of a lockfile only the name counts.
type manifests func(name string) (content []byte, found bool)

// withProject fills in image and setup. Nothing is guessed on the host, where a setup would change a real machine.
func withProject(settings config.Config, read manifests) config.Config {
	if settings.Image == config.Host {
		return settings
	}
	project := config.Detect(read)
	return settings.Over(config.Config{Image: project.Image, Setup: project.Setup})
}

func fromFiles(dir string) manifests {
	return func(name string) ([]byte, bool) {
		content, _, err := files.Head(filepath.Join(dir, name), maxManifestBytes)
		return content, err == nil
	}
}

// fromHead needs neither working files nor a git program, as the action has neither.
func fromHead(dir string) manifests {
	storage := filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRUDefault())
	return func(name string) ([]byte, bool) {
		head, err := storer.ResolveReference(storage, plumbing.HEAD)
		if err != nil {
			return nil, false
		}
		commit, err := object.GetCommit(storage, head.Hash())
		if err != nil {
			return nil, false
		}
		file, err := commit.File(name)
		if err != nil || file.Size > maxManifestBytes {
			return nil, err == nil
		}
		content, err := file.Contents()
		return []byte(content), err == nil
	}
}
