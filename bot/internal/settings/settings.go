// Package settings reads the bot's environment, and keeps what `surehand bot setup` got from GitHub.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const minAdminToken = 16

// Settings is all that the bot needs to serve.
type Settings struct {
	Credentials
	// DatabaseURL is a PostgreSQL address, or else "sqlite:" and a file's path.
	DatabaseURL string
	// APIURL has no slash at its end.
	APIURL string
	// AdminToken is empty if there is to be no admin page.
	AdminToken string
	// The caps count 24 hours. Zero is no cap.
	TasksPerInstallation, TasksPerPerson int
	// Revivals is how often one task is revived at most.
	Revivals     int
	RevivalDelay time.Duration
}

// Load reads the settings, and reports all that is wrong with them at once.
func Load(getenv func(string) string) (Settings, error) {
	env := &environment{getenv: getenv}
	s := Settings{
		Credentials:          env.credentials(),
		DatabaseURL:          env.databaseURL(),
		APIURL:               env.apiURL(),
		AdminToken:           env.text("SUREHAND_ADMIN_TOKEN"),
		TasksPerInstallation: env.count("SUREHAND_TASKS_PER_INSTALLATION", 0),
		TasksPerPerson:       env.count("SUREHAND_TASKS_PER_PERSON", 0),
		Revivals:             env.count("SUREHAND_REVIVALS", 3),
		RevivalDelay:         env.duration("SUREHAND_REVIVAL_DELAY", time.Minute),
	}
	if s.AdminToken != "" && len(s.AdminToken) < minAdminToken {
		env.refuse("SUREHAND_ADMIN_TOKEN is shorter than %d characters: make one with `openssl rand -hex 32`", minAdminToken)
	}
	return s, errors.Join(env.problems...)
}

// Dir is the folder for the bot's credentials and its SQLite file.
func Dir(getenv func(string) string) (string, error) {
	if home := getenv("SUREHAND_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, "bot"))
	}
	if state := getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "surehand", "bot"), nil
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, ".local", "state", "surehand", "bot"), nil
	}
	return "", errors.New("there is no home folder: set SUREHAND_HOME to a folder for Surehand's state")
}

type environment struct {
	getenv   func(string) string
	problems []error
}

func (e *environment) refuse(format string, values ...any) {
	e.problems = append(e.problems, fmt.Errorf(format, values...))
}

func (e *environment) text(name string) string {
	return strings.TrimSpace(strings.TrimPrefix(e.getenv(name), "\uFEFF"))
}

func (e *environment) count(name string, fallback int) int {
	n, err := strconv.ParseUint(cmp.Or(e.text(name), strconv.Itoa(fallback)), 10, 31)
	if err != nil {
		e.refuse("%s must be a whole number, 0 or more, not %.40q", name, e.text(name))
	}
	return int(n)
}

func (e *environment) duration(name string, fallback time.Duration) time.Duration {
	d, err := time.ParseDuration(strings.ToLower(cmp.Or(e.text(name), fallback.String())))
	if err != nil || d < 0 || d > 24*time.Hour {
		e.refuse("%s must be a time of at most 24h, such as 90s or 5m, not %.40q", name, e.text(name))
	}
	return d
}

func (e *environment) apiURL() string {
	address := strings.TrimRight(cmp.Or(e.text("GITHUB_API_URL"), "https://api.github.com"), "/")
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		e.refuse("GITHUB_API_URL must be an address such as https://api.github.com, with no password")
	}
	return address
}

func (e *environment) databaseURL() string {
	address := e.text("SUREHAND_DATABASE_URL")
	if address == "" {
		dir, err := Dir(e.getenv)
		if err != nil {
			e.problems = append(e.problems, err)
		}
		return "sqlite:" + filepath.Join(dir, "bot.db")
	}
	// The value is not quoted, as it may hold a password.
	scheme, rest, _ := strings.Cut(address, ":")
	scheme = strings.ToLower(scheme)
	isPostgres := (scheme == "postgres" || scheme == "postgresql") && strings.HasPrefix(rest, "//")
	if !isPostgres && (scheme != "sqlite" || !filepath.IsAbs(rest)) {
		e.refuse("SUREHAND_DATABASE_URL must look like postgres://USER:PASSWORD@HOST/DATABASE or sqlite:/PATH; leave it out for SQLite in SUREHAND_HOME")
	}
	return scheme + ":" + rest
}

func (e *environment) credentials() Credentials {
	id, keyFile, secret := e.text("SUREHAND_APP_ID"), e.text("SUREHAND_APP_KEY_FILE"), e.text("SUREHAND_WEBHOOK_SECRET")
	var c Credentials
	var err error
	if dir, noHome := Dir(e.getenv); noHome == nil && (id == "" || keyFile == "" || secret == "") {
		c, err = Stored(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			e.problems = append(e.problems, err)
			return c
		}
	}
	c.WebhookSecret = cmp.Or(secret, c.WebhookSecret)
	if strings.TrimSpace(c.WebhookSecret) == "" {
		e.refuse("SUREHAND_WEBHOOK_SECRET is empty, so anyone could forge a delivery: set it to the App's webhook secret, or run `surehand bot setup`")
	}
	if id != "" {
		c.AppID, err = strconv.ParseInt(id, 10, 64)
	}
	if c.AppID <= 0 || id != "" && err != nil {
		e.refuse("SUREHAND_APP_ID must be the number that the App's settings page calls App ID: set it, or run `surehand bot setup`")
	}
	if keyFile != "" {
		c.PrivateKey, err = readKey(keyFile)
		if err != nil {
			e.refuse("SUREHAND_APP_KEY_FILE: %w", err)
		}
	} else if c.PrivateKey == "" {
		e.refuse("SUREHAND_APP_KEY_FILE is empty: set it to the path of the App's private key, or run `surehand bot setup`")
	}
	return c
}
