package container

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/moby/moby/api/types/registry"
)

func TestALoginGoesOnlyToItsOwnRegistry(t *testing.T) {
	helpers := t.TempDir()
	script := "#!/bin/sh\nprintf '{\"Username\": \"me\", \"Secret\": \"for %s\"}' \"$(cat)\"\n"
	if err := os.WriteFile(filepath.Join(helpers, "docker-credential-test"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", helpers+":"+os.Getenv("PATH"))
	stored := logins{Helpers: map[string]string{"helped.example.com": "test"}, Auths: map[string]registry.AuthConfig{}}
	for key, password := range map[string]string{hubServer: "hub", "a.example.com": "a:1", "https://b.example.com/v2/": "b", "c.example.com/team": "team"} {
		stored.Auths[key] = registry.AuthConfig{Auth: base64.StdEncoding.EncodeToString([]byte("me:" + password))}
	}
	content, _ := json.Marshal(stored)
	for image, want := range map[string]string{"golang:1.26": "hub", "team/app": "hub", "a.example.com/app": "a:1", "b.example.com/app": "b",
		"c.example.com/team/app": "team", "helped.example.com/app": "for helped.example.com",
		"c.example.com/teams/app": "", "a.example.com:5000/app": "", "a.example.com.example.org/app": "", "localhost/app": ""} {
		var login registry.AuthConfig
		decoded, _ := base64.URLEncoding.DecodeString(loginIn(t.Context(), content, image))
		if err := json.Unmarshal(decoded, &login); login.Password != want {
			t.Errorf("%s gets %q, want %q (%v)", image, login.Password, want, err)
		}
	}
}

func TestOnlyALoginOfTheJobsOwnCounts(t *testing.T) {
	shared := `"` + hubServer + `": {"auth": "` + base64.StdEncoding.EncodeToString([]byte(sharedUser+":word")) + `"}`
	for content, want := range map[string]bool{
		``: false, `{"auths": {}}`: false, `{"auths": {` + shared + `}}`: false,
		`{"auths": {` + shared + `, "a.example.com": {"auth": "bWU6YQ=="}}}`: true,
		`{"auths": {"` + hubServer + `": {"auth": "bWU6YQ=="}}}`:             true,
		`{"credHelpers": {"a.example.com": "test"}}`:                         true,
	} {
		if holdsLogin([]byte(content)) != want {
			t.Errorf("%s: want %v", content, want)
		}
	}
}
