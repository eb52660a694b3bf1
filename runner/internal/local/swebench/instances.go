// Package swebench runs SWE-bench's instances as ordinary tasks, and writes predictions for the official harness.
package swebench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
)

const (
	maxFileBytes      = 256 << 20
	maxInstances      = 50_000
	maxIDBytes        = 200
	maxImageBytes     = 1024
	maxStatementBytes = 512 << 10
)

// Instance has no field for the gold patch, the tests or the hints, so nothing can pass them on.
type Instance struct {
	ID        string `json:"instance_id"`
	Base      string `json:"base_commit"`
	Statement string `json:"problem_statement"`
	Image     string `json:"image"`
	// Fault says why the instance cannot be run. With one, ID may be empty.
	Fault error `json:"-"`
}

// Read takes JSON Lines or a JSON array. A broken instance is returned with its Fault.
func Read(file string) ([]Instance, error) {
	content, whole, err := files.Whole(file, maxFileBytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the instances cannot be read: %w", err)
	case !whole:
		return nil, fmt.Errorf("%s is over %d MiB: split it", file, maxFileBytes>>20)
	}
	instances, err := parse(files.Text(content))
	if err != nil {
		return nil, fmt.Errorf("%s %w", file, err)
	}
	return instances, nil
}

func parse(text string) (instances []Instance, err error) {
	records, err := split(text)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, record := range records {
		instance := decode(record)
		if key := strings.ToLower(instance.ID); seen[key] {
			instance = Instance{Fault: fmt.Errorf("an earlier one is also %s: remove one of them", instance.ID)}
		} else if key != "" {
			seen[key] = true
		}
		if instance.Fault != nil {
			instance.Fault = fmt.Errorf("instance %d of the file: %w", i+1, instance.Fault)
		}
		instances = append(instances, instance)
	}
	if len(seen) == 0 {
		return nil, errors.New("has no instance with an instance_id: give JSON Lines or a JSON array, and convert Parquet first")
	}
	return instances, nil
}

func split(text string) (records [][]byte, err error) {
	if strings.HasPrefix(text, "[") {
		decoder := json.NewDecoder(strings.NewReader(text))
		for _, err = decoder.Token(); err == nil && decoder.More() && len(records) <= maxInstances; {
			var record json.RawMessage
			err = decoder.Decode(&record)
			records = append(records, record)
		}
		if len(records) <= maxInstances && !json.Valid([]byte(text)) {
			return nil, fmt.Errorf("is not one whole JSON array: mend it near byte %d", decoder.InputOffset())
		}
	} else if json.Valid([]byte(text)) { // one instance, perhaps on many lines
		records = append(records, []byte(text))
	} else {
		for line := range strings.Lines(text) {
			if strings.TrimSpace(line) != "" && len(records) <= maxInstances {
				records = append(records, []byte(line))
			}
		}
	}
	if len(records) > maxInstances {
		return nil, fmt.Errorf("has over %d instances: split it", maxInstances)
	}
	return records, nil
}

func decode(record []byte) (i Instance) {
	err := json.Unmarshal(record, &i)
	i.ID, i.Base, i.Image = strings.TrimSpace(i.ID), strings.ToLower(strings.TrimSpace(i.Base)), strings.TrimSpace(i.Image)
	i.Statement = files.Text([]byte(i.Statement))
	if len(i.ID) > maxIDBytes || strings.Trim(strings.ToLower(i.ID), "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		i.ID = ""
	}
	switch {
	case err != nil:
		i.Fault = fmt.Errorf("it is not a JSON object of text fields (%w): mend or remove it", err)
	case i.ID == "":
		i.Fault = fmt.Errorf("its instance_id must be 1 to %d letters, digits, dots, _ and -", maxIDBytes)
	case len(i.Base) != 40 || strings.Trim(i.Base, "0123456789abcdef") != "":
		i.Fault = errors.New("its base_commit must be a whole commit id, of 40 hex digits")
	case i.Statement == "" || len(i.Statement) > maxStatementBytes:
		i.Fault = fmt.Errorf("its problem_statement must have some text, and at most %d KiB", maxStatementBytes>>10)
	case len(i.Image) > maxImageBytes:
		i.Fault = fmt.Errorf("its image must be a name of at most %d bytes", maxImageBytes)
	case config.Config{Image: strings.ToLower(i.Image)}.OnMachine():
		i.Fault = fmt.Errorf("its image is %s, and instances run only in a container: name an image", strings.ToLower(i.Image))
	}
	return i
}

// Choose keeps the instances whose id matches one of patterns, or all if there are none.
func Choose(instances []Instance, patterns []string) ([]Instance, error) {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(instances, func(i Instance) bool { return i.matches(pattern) }) {
			return nil, fmt.Errorf("no instance_id in the file matches %.200q: give an id, or a pattern such as 'django__*'", pattern)
		}
	}
	return slices.DeleteFunc(slices.Clone(instances), func(i Instance) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, i.matches)
	}), nil
}

func (i Instance) matches(pattern string) bool {
	matched, _ := path.Match(strings.ToLower(strings.TrimSpace(pattern)), strings.ToLower(i.ID)) // a malformed one matches nothing
	return matched && i.ID != ""
}

// officialImage is the one that newer data sets name, or else the one that the harness derives from the id.
func (i Instance) officialImage() string {
	arch := "x86_64"
	if runtime.GOARCH == "arm64" {
		arch = "arm64"
	}
	return cmp.Or(i.Image, "swebench/sweb.eval."+arch+"."+strings.ReplaceAll(strings.ToLower(i.ID), "__", "_1776_")+":latest")
}
