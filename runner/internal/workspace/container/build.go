package container

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/moby/moby/api/types/jsonstream"
	"github.com/moby/moby/client"

	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/text"
)

const (
	maxDockerfileBytes = 1 << 20
	maxBuildOutput     = 2000
)

var (
	fromLine = text.Pattern(`(?im)^\W*FROM\s+(?:--\S+\s+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?`)
	// stepLine is how Docker and Podman name the image that a step has made.
	stepLine = text.Pattern(`(?m)^ ?-?--> ([0-9a-f]{11,64})$`)
)

// Built is an image that was made from a Dockerfile, and those of its steps.
type Built struct {
	// Name is empty if the build failed.
	Name  string
	steps []string
}

// Build builds the Dockerfile at file in the HEAD of spec.Source. That commit is its context, and no working file is read.
// Even after an error, the result is the caller's to Remove.
func Build(ctx context.Context, spec Spec, file string) (built Built, err error) {
	tree, err := headTree(spec.Source)
	if err != nil {
		return built, fmt.Errorf("cannot read the base commit to build %s: %w", file, err)
	}
	recipe, err := tree.File(file)
	if err != nil || recipe.Size > maxDockerfileBytes {
		return built, fault.WithFix(fmt.Errorf("the base has no file %s of up to 1 MiB", file), "give its path from the repository's root as `image`, and commit it")
	}
	engine, err := connect(ctx)
	if err != nil {
		return built, err
	}
	defer engine.Close()
	if err := pullParents(ctx, engine, spec, recipe); err != nil {
		return built, err
	}
	spec.tell("Building " + file)
	packed := pack(func(w *tar.Writer) error { return addTracked(w, tree) })
	defer packed.Close()
	name, output := snapshotName+":"+strings.ToLower(rand.Text()), tail{}
	building, err := engine.ImageBuild(ctx, packed, client.ImageBuildOptions{Dockerfile: file, Tags: []string{name}, Labels: labels(ctx, engine), Remove: true, ForceRemove: true})
	if err == nil {
		defer building.Body.Close()
		err = built.follow(building.Body, &output)
	}
	if err != nil {
		return built, fault.WithFix(fmt.Errorf("the build of %s failed: %s", file, text.OneLine(cmp.Or(context.Cause(ctx), err).Error(), maxBuildOutput)),
			"mend it, or name a ready image. Its context is the repository's root, and Docker builds it without BuildKit. It printed:\n"+
				text.TrimmedTail(text.Printable(output.String()), maxBuildOutput))
	}
	built.Name = name
	return built, nil
}

func (b *Built) follow(messages io.Reader, output io.Writer) error {
	for decoder := json.NewDecoder(messages); ; {
		var message jsonstream.Message
		if err := decoder.Decode(&message); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if message.Error != nil {
			return message.Error
		}
		fmt.Fprint(output, message.Stream)
		for _, step := range stepLine().FindAllStringSubmatch(message.Stream, -1) {
			b.steps = append(b.steps, step[1])
		}
	}
}

// pullParents gives the images that a Dockerfile starts from the retries and logins of any other pull.
func pullParents(ctx context.Context, engine *client.Client, spec Spec, recipe *object.File) error {
	content, err := recipe.Contents()
	if err != nil {
		return err
	}
	stages := []string{"scratch"}
	for _, from := range fromLine().FindAllStringSubmatch(content, -1) {
		if !strings.Contains(from[1], "$") && !slices.Contains(stages, strings.ToLower(from[1])) {
			_, _ = ensureImage(ctx, engine, Spec{Image: from[1], Progress: spec.Progress}) // the build says so, if it was an image
		}
		stages = append(stages, strings.ToLower(from[2]))
	}
	return context.Cause(ctx)
}

// headTree needs no git program, as the action has none.
func headTree(dir string) (*object.Tree, error) {
	storage := filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRUDefault())
	head, err := storer.ResolveReference(storage, plumbing.HEAD)
	if err != nil {
		return nil, err
	}
	commit, err := object.GetCommit(storage, head.Hash())
	if err != nil {
		return nil, err
	}
	return commit.Tree()
}

func addTracked(packed *tar.Writer, tree *object.Tree) error {
	return tree.Files().ForEach(func(file *object.File) error {
		if file.Mode == filemode.Symlink {
			target, err := file.Contents()
			return cmp.Or(err, packed.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: file.Name, Linkname: target, ModTime: now()}))
		}
		content, err := file.Reader()
		if err != nil {
			return err
		}
		defer content.Close()
		if err := packed.WriteHeader(&tar.Header{Name: file.Name, Size: file.Size, Mode: int64(file.Mode) & 0o755, ModTime: now()}); err != nil {
			return err
		}
		_, err = io.Copy(packed, content)
		return err
	})
}

// Remove follows the removal of all that was made from the image. It spares the steps that have a name, as a parent does.
func (b Built) Remove() {
	if b.Name != "" {
		(&Snapshot{image: b.Name}).Remove()
	}
	if len(b.steps) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), snapshotRemoveTime)
	defer cancel()
	engine, err := connect(ctx)
	if err != nil {
		return
	}
	defer engine.Close()
	for _, id := range slices.Backward(b.steps) {
		if step, err := engine.ImageInspect(ctx, id); err == nil && len(step.RepoTags) == 0 && len(step.RepoDigests) == 0 {
			removeImage(ctx, engine, id)
		}
	}
}
