// Package handover carries a leg's work from the run job to the publish job, as an artifact.
package handover

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/action/internal/artifact"
	"github.com/surehand-dev/surehand/runner"
	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/workflows"
)

const (
	schema       = "handover/v1"
	manifestFile = "handover.json"
	changeFile   = "changeset"
	patchFile    = "change.patch"

	maxManifestBytes = 32 << 20
	maxArtifactBytes = 2 * changeset.MaxBytes
)

type manifest struct {
	Schema     string          `json:"schema"`
	Result     json.RawMessage `json:"result"`
	SetupHosts []string        `json:"setup_hosts"`
}

type member struct {
	name  string
	write func(io.Writer) error
}

func workPrefix(task string) string { return "surehand-" + task + "-work-" }

// Send uploads the work, and its patch apart for people to download. The result's Patch becomes that artifact's name.
func Send(ctx context.Context, service *artifact.Client, task string, attempt int, work *runner.Work) error {
	if path := work.Result.Patch; path != "" {
		work.Result.Patch = fmt.Sprintf("surehand-%s-patch-%d", task, attempt)
		if err := upload(ctx, service, work.Result.Patch, member{patchFile, copyOf(path)}); err != nil {
			work.Result.Patch = ""
			work.Result.Notes = append(work.Result.Notes, "The patch could not be kept: "+err.Error())
		}
	}
	members := []member{{manifestFile, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(manifest{Schema: schema, Result: work.Result.JSON(), SetupHosts: work.SetupHosts})
	}}}
	if work.Change != nil {
		members = append(members, member{changeFile, work.Change.Encode})
	}
	return upload(ctx, service, fmt.Sprint(workPrefix(task), attempt), members...)
}

func copyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}
}

func upload(ctx context.Context, service *artifact.Client, name string, members ...member) error {
	file, err := anonymousFile()
	if err != nil {
		return err
	}
	defer file.Close()
	archive := zip.NewWriter(file)
	for _, m := range members {
		w, err := archive.Create(m.name)
		if err != nil {
			return err
		}
		if err := m.write(w); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return service.Upload(ctx, name, file, size)
}

// anonymousFile has no name, so that it is gone however the process ends.
func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "surehand-")
	if err == nil {
		os.Remove(file.Name())
	}
	return file, err
}

// Receive reads the newest work of the task in this run. The job that wrote it ran an agent, so it may hold anything.
func Receive(ctx context.Context, service *artifact.Client, task string) (workflows.Work, error) {
	found, err := service.List(ctx)
	if err != nil {
		return workflows.Work{}, err
	}
	found = slices.DeleteFunc(found, func(a artifact.Artifact) bool { return !strings.HasPrefix(a.Name, workPrefix(task)) })
	if len(found) == 0 {
		return workflows.Work{}, errors.New("the run job left no work behind: its log says why")
	}
	newest := slices.MaxFunc(found, func(a, b artifact.Artifact) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	file, err := anonymousFile()
	if err != nil {
		return workflows.Work{}, err
	}
	defer file.Close()
	if err := service.Download(ctx, newest, file, maxArtifactBytes); err != nil {
		return workflows.Work{}, err
	}
	work, err := read(file)
	if err != nil {
		err = fmt.Errorf("the artifact %s is damaged: %w", newest.Name, err)
	}
	return work, err
}

func read(file *os.File) (work workflows.Work, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return work, err
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return work, err
	}
	content, err := archive.Open(manifestFile)
	if err != nil {
		return work, err
	}
	var m manifest
	if err := json.NewDecoder(io.LimitReader(content, maxManifestBytes)).Decode(&m); err != nil {
		return work, err
	}
	if m.Schema != schema {
		return work, fmt.Errorf("its format is %.40q and not %s: use one version of the action in all jobs", m.Schema, schema)
	}
	if work.Result, err = result.Decode(m.Result); err != nil {
		return work, err
	}
	work.SetupHosts = m.SetupHosts
	if content, err = archive.Open(changeFile); errors.Is(err, fs.ErrNotExist) {
		return work, nil
	} else if err != nil {
		return work, err
	}
	work.Change, err = changeset.Decode(content)
	return work, err
}
