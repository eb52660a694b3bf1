package leg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/surehand-dev/surehand/runner/internal/workspace"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
)

const exportsVersion = "exports/v1"

// storedExports is what each setup command exported in a person's checkout, where setup runs only once.
type storedExports struct {
	Version  string            `json:"version"`
	Commands []process.Exports `json:"commands"`
}

func exportsFile(stateDir string) string { return filepath.Join(stateDir, "exports.json") }

func keepExports(stateDir string, exports []process.Exports) error {
	if len(exports) == 0 {
		return nil
	}
	content, err := json.Marshal(storedExports{exportsVersion, exports})
	if err != nil {
		return err
	}
	return files.Write(exportsFile(stateDir), content)
}

func restoreExports(ctx context.Context, stateDir string, box *workspace.Sandbox) error {
	var stored storedExports
	content, err := os.ReadFile(exportsFile(stateDir))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err != nil {
		return fmt.Errorf("cannot read what setup exported: %w", err)
	}
	if stored.Version != exportsVersion {
		return cannot("%s has the version %.40q, and this Surehand reads %s. Upgrade Surehand.", exportsFile(stateDir), stored.Version, exportsVersion)
	}
	for _, exports := range stored.Commands {
		if err := box.Adopt(ctx, exports); err != nil {
			return err
		}
	}
	return nil
}
