package settings

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const keyText = "-----BEGIN RSA PRIVATE KEY-----\r\nc2VjcmV0\r\n-----END RSA PRIVATE KEY-----\r\n"

type variables map[string]string

func (v variables) get(name string) string { return v[name] }

func write(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestVariablesWinOverWhatSetupStored(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, "bot")
	if err := Save(dir, Credentials{7, "stored key", "stored secret"}); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, CredentialsFile)); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	want := Settings{Credentials: Credentials{7, "stored key", "stored secret"}, DatabaseURL: "sqlite:" + dir + "/bot.db",
		APIURL: "https://api.github.com", Revivals: 3, RevivalDelay: time.Minute}
	if got, err := Load(variables{"SUREHAND_HOME": home}.get); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	want = Settings{Credentials{8, keyText, "stored secret"}, "postgres://db.example.com/bot", "https://github.example.com/api/v3", "", 5, 2, 0, time.Second}
	got, err := Load(variables{"SUREHAND_HOME": home, "SUREHAND_APP_ID": "8\r", "SUREHAND_APP_KEY_FILE": write(t, home+"/key.pem", "\uFEFF"+keyText),
		"SUREHAND_DATABASE_URL": "POSTGRES://db.example.com/bot", "GITHUB_API_URL": "https://github.example.com/api/v3/",
		"SUREHAND_TASKS_PER_INSTALLATION": "5", "SUREHAND_TASKS_PER_PERSON": " 2", "SUREHAND_REVIVALS": "0", "SUREHAND_REVIVAL_DELAY": "1S"}.get)
	if err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadValuesAreNamedButSecretsAreNot(t *testing.T) {
	home := t.TempDir()
	good := variables{"SUREHAND_HOME": home, "SUREHAND_APP_ID": "7", "SUREHAND_APP_KEY_FILE": write(t, home+"/key.pem", keyText), "SUREHAND_WEBHOOK_SECRET": "c2VjcmV0"}
	for name, values := range map[string][]string{
		"SUREHAND_WEBHOOK_SECRET":   {"", " \r\n"},
		"SUREHAND_APP_ID":           {"", "0", "Iv1.abc", "99999999999999999999"},
		"SUREHAND_APP_KEY_FILE":     {"", keyText, home, home + "/missing", write(t, home+"/text", "c2VjcmV0"), write(t, home+"/large", strings.Repeat(keyText, 1000))},
		"SUREHAND_DATABASE_URL":     {"mysql://bot:c2VjcmV0@db.example.com/bot", "sqlite:relative"},
		"GITHUB_API_URL":            {"github.example.com", "https://bot:c2VjcmV0@github.example.com"},
		"SUREHAND_ADMIN_TOKEN":      {"c2VjcmV0"},
		"SUREHAND_TASKS_PER_PERSON": {"-1", "many"},
		"SUREHAND_REVIVAL_DELAY":    {"5", "-1s", "25h"},
	} {
		for _, value := range values {
			env := maps.Clone(good)
			env[name] = value
			if _, err := Load(env.get); err == nil || !strings.HasPrefix(err.Error(), name) || strings.Contains(err.Error(), "c2VjcmV0") {
				t.Errorf("%s=%q: %v", name, value, err)
			}
		}
	}
}

func TestUnreadableCredentialsAreRefused(t *testing.T) {
	for content, want := range map[string]string{`{"schema": "app/v2"}`: "upgrade Surehand", `{"schema`: "is damaged"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, CredentialsFile), content)
		if _, err := Stored(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}
