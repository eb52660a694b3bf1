package settings

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/surehand-dev/surehand/internal/disk"
)

const (
	// CredentialsFile is the name under which Save stores the credentials.
	CredentialsFile   = "app.json"
	credentialsSchema = "app/v1"
	maxFile           = 64 << 10
)

// Credentials are what GitHub gives the owner of an App.
type Credentials struct {
	AppID int64 `json:"app_id"`
	// PrivateKey is in PEM form.
	PrivateKey    string `json:"private_key"`
	WebhookSecret string `json:"webhook_secret"`
}

type credentialsFile struct {
	Schema string `json:"schema"`
	Credentials
}

// Save stores the credentials whole or not at all, for their owner's eyes only. It replaces earlier ones.
// GitHub shows the key only once, so the file has to outlast a power cut too.
func Save(dir string, c Credentials) error {
	data, err := json.MarshalIndent(credentialsFile{credentialsSchema, c}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return disk.WritePrivate(filepath.Join(dir, CredentialsFile), CredentialsFile+".", append(data, '\n'))
}

// Stored returns what Save stored, or an error that is fs.ErrNotExist.
func Stored(dir string) (Credentials, error) {
	path := filepath.Join(dir, CredentialsFile)
	data, err := readSmall(path)
	if err != nil {
		return Credentials{}, err
	}
	var file credentialsFile
	if json.Unmarshal(data, &file) != nil || file.Schema == "" {
		return Credentials{}, fmt.Errorf("%s is damaged: restore it, or remove it and run `surehand bot setup`", path)
	}
	if file.Schema != credentialsSchema {
		return Credentials{}, fmt.Errorf("%s is %.40q, but this release reads %s: upgrade Surehand", path, file.Schema, credentialsSchema)
	}
	return file.Credentials, nil
}

func readKey(path string) (string, error) {
	// An error about the file would print the key.
	if strings.Contains(path, "PRIVATE KEY") || len(path) > 1000 {
		return "", errors.New("it seems to hold the key itself; put that in a file, and give the file's path")
	}
	data, err := readSmall(path)
	if err != nil {
		return "", err
	}
	if block, _ := pem.Decode(data); block == nil || !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		return "", fmt.Errorf("%s holds no private key; use the .pem file from the App's settings page", path)
	}
	return string(data), nil
}

func readSmall(path string) ([]byte, error) {
	data, err := disk.Head(os.Open, path, maxFile+1)
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s is larger than %d KiB, so it is not the right file", path, maxFile>>10)
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
}
