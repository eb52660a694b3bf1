package swebench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

const predictionVersion = "prediction/v1"

// prediction is one line of the output. The harness reads the first three fields, and ignores the rest.
type prediction struct {
	ID    string `json:"instance_id"`
	Model string `json:"model_name_or_path"`
	Patch string `json:"model_patch"`

	Schema string `json:"schema"`
	Task   string `json:"task"`
	// Finished means that the instance has had its attempt, and is not run again.
	Finished bool   `json:"finished"`
	Reason   string `json:"reason,omitempty"`
	result.Used
}

// predictions is the output file, which is whole at every moment.
type predictions struct {
	file string
	mu   sync.Mutex
	byID map[string]prediction
}

// openPredictions refuses a file that is not ours, since put would overwrite it.
func openPredictions(file string) (*predictions, error) {
	all := &predictions{file: file, byID: map[string]prediction{}}
	content, whole, err := files.Whole(file, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return all, files.Write(file, nil) // fails now, and not after the first task is paid for
	case err != nil:
		return nil, err
	case !whole:
		return nil, fmt.Errorf("%s is over %d MiB: name another --output for the remaining instances", file, maxFileBytes>>20)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\uFEFF")) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var p prediction
		if err := json.Unmarshal([]byte(line), &p); err != nil || p.Schema != predictionVersion {
			return nil, fmt.Errorf("%s has a line whose schema is %.40q, not %s: name another --output, or upgrade Surehand", file, p.Schema, predictionVersion)
		}
		all.byID[p.ID] = p
	}
	return all, nil
}

func (all *predictions) get(id string) prediction {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[id]
}

func (all *predictions) put(p prediction) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byID[p.ID] = p
	var out bytes.Buffer
	for _, id := range slices.Sorted(maps.Keys(all.byID)) {
		if err := json.NewEncoder(&out).Encode(all.byID[id]); err != nil {
			return err
		}
	}
	return files.Write(all.file, out.Bytes())
}

func (p prediction) line() string {
	state := "not finished"
	if p.Finished && p.Patch == "" {
		state = "no patch"
	} else if p.Finished {
		state = "patch"
	}
	line := fmt.Sprintf("%s: %s", p.ID, state)
	if p.Requests > 0 {
		line += fmt.Sprintf(", task %s, cost %s", p.Task, p.Cost())
	}
	return text.OneLine(line+". "+p.Reason, maxReasonRunes)
}
