package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
)

const keyCheckLimit = 15 * time.Second

// ErrKeyUnchecked marks an answer, or a silence, that says nothing about the key.
var ErrKeyUnchecked = errors.New("nothing is known of the key")

// CheckKey asks whether a key is good, without spending a token. It goes to the address to which a task with the
// listed models would send it. The errors never quote the provider, whose words may hold a part of the key.
func CheckKey(ctx context.Context, credential Credential, listed []config.Model, env Env) error {
	c, err := clientFor(credential, listed, env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, keyCheckLimit)
	defer cancel()
	path := cmp.Or(c.provider.KeyCheckPath, "/models")
	status, body, err := c.get(ctx, path, c.key)
	if err != nil {
		return fmt.Errorf("%s cannot be reached, so %w", c.provider.Name, ErrKeyUnchecked)
	}
	if status != http.StatusOK {
		// A restricted OpenAI key may be good for requests, and not for the list.
		restricted := strings.Contains(strings.ToLower(string(body)), "missing scopes")
		switch kind := classify(status, http.Header{}, body).Kind; {
		case kind == BadKey && !restricted:
			return fmt.Errorf("%s refused the key (HTTP %d)", c.provider.Name, status)
		case kind == NoCredit:
			return fmt.Errorf("the account is out of credit (HTTP %d)", status)
		}
		return fmt.Errorf("%s answered HTTP %d, so %w", c.provider.Name, status, ErrKeyUnchecked)
	}
	var account struct {
		Data struct {
			Remaining *float64 `json:"limit_remaining"`
		}
	}
	if json.Unmarshal(body, &account) == nil && account.Data.Remaining != nil && *account.Data.Remaining <= 0 {
		return errors.New("the key has reached its spending limit")
	}
	// A server that lets anyone in has proved nothing.
	if status, _, err := c.get(ctx, path, "not-a-key"); err != nil || status == http.StatusOK {
		return fmt.Errorf("%s did not refuse a wrong key either, so %w", c.provider.Name, ErrKeyUnchecked)
	}
	return nil
}

func clientFor(credential Credential, listed []config.Model, env Env) (*client, error) {
	pool, poolErr := NewPool(listed, "", env)
	if poolErr == nil {
		for _, d := range pool.Deployments {
			if c, ok := d.Model.(*client); ok && d.KeyVariable == credential.Variable {
				return c, nil
			}
		}
	}
	// Where the pool is broken, the key may be meant for a listed address and not for the provider's own.
	if poolErr != nil && slices.ContainsFunc(listed, func(entry config.Model) bool { return entry.BaseURL != "" }) {
		return nil, fmt.Errorf("the models cannot be opened, so %w", ErrKeyUnchecked)
	}
	if credential.Provider == "compat" && env.Get("SUREHAND_BASE_URL_COMPAT") == "" {
		return nil, fmt.Errorf("no compat/ model is named, so %w", ErrKeyUnchecked)
	}
	return newClient(config.Model{Model: credential.Provider + "/any"}, credential.Variable, env.Get)
}

// get reads a path beside the client's endpoint. It follows no redirect.
func (c *client) get(ctx context.Context, path, key string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.endpoint, nil)
	if err != nil {
		return 0, nil, err
	}
	request.URL.Path = strings.TrimSuffix(request.URL.Path, string(c.provider.protocol)) + path
	response, err := c.send(request, key, nil)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	return response.StatusCode, body, err
}
