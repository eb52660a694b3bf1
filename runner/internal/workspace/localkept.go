package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/internal/workspace/inputs"
	"github.com/surehand-dev/surehand/runner/internal/workspace/namespaces"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
	"github.com/surehand-dev/surehand/runner/internal/workspace/worker"
)

// maxKeptFolders bounds the overlays of folders that setup has made. The others are copied.
const maxKeptFolders = 500

// keptLayers are those of the sandbox in which setup ran. Later sandboxes have them as lower layers, so only the tracked
// files are copied. Those must be, as an overlay cannot rename a lower layer's folder.
type keptLayers struct {
	ended *localPipe
	// gone are the lent folders that setup has deleted or replaced, and made those that it has filled itself.
	gone, made []string
}

// Keep ends the agent's sandbox, whose layers must not change again, and starts another on them.
func (l *local) Keep(ctx context.Context, sealed worker.Sealed) (err error) {
	kept := &keptLayers{ended: l.agent.local}
	if err := kept.sort(sealed.Untracked); err != nil {
		return err
	}
	kept.ended.kept = true
	l.agent.Close()
	l.keep(sealed, kept)
	l.agent, err = l.snapshot.Open(ctx, inputs.Nothing)
	if err != nil {
		l.snapshot.remove()
		l.snapshot, l.unkept = nil, true
	}
	return err
}

func (k *keptLayers) sort(untracked []string) error {
	view, workspace := k.ended.view, k.ended.workspace()
	var mounted []string
	for _, folder := range view.Layered {
		name, lent := strings.CutPrefix(folder.Path, view.Workspace+"/")
		switch {
		case !lent:
		case isEmptyFolder(filepath.Join(workspace, name)): // as it is under a mount
			mounted = append(mounted, name)
		case folder.Emptied(k.ended.layerAt(folder.Path)):
			k.gone = append(k.gone, folder.Path)
		default:
			return fmt.Errorf("setup has moved %s", name)
		}
	}
	for _, listed := range untracked {
		name, isFolder := strings.CutSuffix(listed, "/")
		dir := filepath.Join(workspace, name)
		// The list is the sandbox's word, and no link may lead a mount outside.
		if isFolder && filepath.IsLocal(name) && files.Resolve(dir) == dir && !snapshot.IsCache(name) && !slices.Contains(mounted, name) && len(k.made) < maxKeptFolders {
			k.made = append(k.made, name)
		}
	}
	return nil
}

func isEmptyFolder(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0 && files.Resolve(dir) == dir
}

// under lays the kept layers under a view. Without withWorkspace, the workspace is as before setup.
func (k *keptLayers) under(view namespaces.View, withWorkspace bool) namespaces.View {
	var layered []namespaces.Layered
	for _, folder := range view.Layered {
		inWorkspace := strings.HasPrefix(folder.Path, view.Workspace+"/")
		if withWorkspace && slices.Contains(k.gone, folder.Path) {
			continue
		}
		if folder.Path != view.Workspace && (withWorkspace || !inWorkspace) {
			folder.Kept = k.ended.layerAt(folder.Path)
		}
		layered = append(layered, folder)
	}
	if withWorkspace {
		for _, name := range k.made {
			layered = append(layered, namespaces.Layered{Path: filepath.Join(view.Workspace, name), Kept: filepath.Join(k.ended.workspace(), name)})
		}
	}
	view.Layered = layered
	return view
}

// fill copies the kept workspace, but for the folders that are mounted.
func (k *keptLayers) fill(dir string) error {
	from := k.ended.workspace()
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot copy what setup has made: %w", err)
		}
		name, _ := filepath.Rel(from, path) // it lies under from
		if !entry.IsDir() {
			return copyFile(path, filepath.Join(dir, name))
		}
		if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil || !slices.Contains(k.made, name) {
			return err
		}
		return fs.SkipDir
	})
}

func (k *keptLayers) Remove() { files.RemoveTree(string(k.ended.layers)) }
