package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/local"
	"github.com/surehand-dev/surehand/runner/internal/local/keys"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

const (
	trialTokens = 64
	trialLimit  = 2 * time.Minute
)

// KeyRequest is what `init` was told.
type KeyRequest struct {
	Checkout, Key, Model string
	Try                  bool
}

// TakeKey takes a key, tries a model if it is told to, and keeps both. With no terminal and no flag, it does nothing.
func TakeKey(ctx context.Context, stdout io.Writer, request KeyRequest) error {
	unasked := request.Key == "" && !request.Try
	if unasked && !atTerminal() {
		return nil
	}
	file, err := keys.Read()
	if err != nil {
		return fault.Usage(err)
	}
	warnOf(file.Exposures())
	if unasked {
		if len(file.Env().Credentials()) > 0 {
			fmt.Fprintln(stdout, "\nThis machine has a model key. `surehand keys` lists what is set.")
			return nil
		}
		request.Key, err = askProvider()
		if err != nil || request.Key == "" {
			return err
		}
	}
	if request.Key == "" {
		answered, err := tryModels(ctx, stdout, request.Model, "", file.Env())
		if err != nil {
			return err
		}
		return local.RecordModel(stdout, answered)
	}
	return takeKey(ctx, stdout, request, file)
}

func takeKey(ctx context.Context, stdout io.Writer, request KeyRequest, file keys.File) error {
	source, found := model.KeySourceNamed(request.Key)
	if !found {
		// What was typed is not repeated, since it may be the key itself.
		return fault.Usage(fmt.Errorf("name a provider (%s) or a variable such as OPENAI_API_KEY_2; "+
			"the key itself is asked for next, or read from standard input", providerNames()))
	}
	if err := file.CanStore(request.Checkout); err != nil {
		return fault.Usage(err)
	}
	key, err := readKey(source)
	if err != nil {
		return fault.Usage(err)
	}
	if !request.Try && atTerminal() && source.DefaultModel != "" {
		answer, _ := ask(fmt.Sprintf("Send %s one short request to try it? It may be billed. [y/N] ", source.Provider), false) // no answer is a no
		request.Try = slices.Contains([]string{"y", "yes"}, strings.ToLower(answer))
	}
	var answered config.Model
	var trialErr error
	if request.Try {
		only := keys.File{Keys: map[string]string{source.Variable: key}}
		answered, trialErr = tryModels(ctx, stdout, request.Model, source.Provider, only.Alone())
	}
	if errors.Is(trialErr, errKeyRefused) {
		return fmt.Errorf("%w, so it was not stored: get one from %s", trialErr, cmp.Or(source.Page, "whoever runs the server"))
	}
	if err := file.Store(source.Variable, key); err != nil {
		return fmt.Errorf("the key was not stored: %w", err)
	}
	fmt.Fprintf(stdout, "\nStored %s in %s, which only you can read. It was not sent to GitHub.\n", source.Variable, file.Path)
	if keys.InEnvironment(source.Variable) && os.Getenv(source.Variable) != key {
		fmt.Fprintf(stdout, "%s is also set in the environment, which wins. Unset it to use the stored key.\n", source.Variable)
	}
	if !request.Try {
		fmt.Fprintln(stdout, "No provider was called. `surehand keys --check` tests the key and spends no tokens.")
		return nil
	}
	if trialErr != nil {
		return trialErr
	}
	return local.RecordModel(stdout, answered)
}

var errKeyRefused = errors.New("the key was refused")

// tryModels goes down the pool until a model answers. The repository's config has no say, since the answer is kept for all repositories.
func tryModels(ctx context.Context, stdout io.Writer, named, provider string, env model.Env) (config.Model, error) {
	listed, err := trialModels(strings.TrimSpace(named), provider)
	if err != nil {
		return config.Model{}, fault.Usage(err)
	}
	pool, err := model.NewPool(listed, provider, env)
	if err != nil {
		return config.Model{}, fault.Usage(err)
	}
	refusals := 0
	for _, d := range pool.Deployments {
		ctx, cancel := context.WithTimeout(ctx, trialLimit)
		_, err := d.Complete(ctx, model.Request{System: "Answer in one word.", MaxOutput: trialTokens, Hurried: true,
			Messages: []model.Message{{Role: model.User, Text: "Are you there?"}}})
		cancel()
		failure, explained := errors.AsType[*model.Error](err)
		switch {
		case err == nil:
			fmt.Fprintf(stdout, "\n%s answered.\n", d.Label())
			return entryFor(d, listed), nil
		case !explained:
			fmt.Fprintf(stdout, "\n%s gave no answer in %s.\n", d.Label(), trialLimit)
		case failure.Kind == model.BadKey:
			refusals++
			fmt.Fprintf(stdout, "\n%s.\n", failure.Cause()) // the provider's own words may quote a part of the key
		default:
			fmt.Fprintf(stdout, "\n%v.\n", failure)
		}
	}
	if refusals == len(pool.Deployments) {
		return config.Model{}, errKeyRefused
	}
	return config.Model{}, errors.New("no model answered, so none was recorded: run `surehand init --try` again, or name another with --model")
}

// trialModels is empty where the providers' default models are meant.
func trialModels(named, provider string) ([]config.Model, error) {
	var flags config.Config
	if prefix, name, _ := strings.Cut(named, "/"); named != "" {
		flags.Models = []config.Model{{Model: strings.ToLower(prefix) + "/" + name}}
	}
	settings, err := local.SettingsAnywhere(flags, "")
	if named == "" && provider != "" {
		settings.Models = slices.DeleteFunc(settings.Models, func(m config.Model) bool {
			return m.Model != "" && !strings.HasPrefix(m.Model, provider+"/")
		})
	}
	return settings.Models, err
}

// entryFor keeps an address only for compat/, which has no other. Elsewhere it came from a variable, which may be passing.
func entryFor(d *model.Deployment, listed []config.Model) config.Model {
	entry := config.Model{Model: d.Name()}
	if i := slices.IndexFunc(listed, func(m config.Model) bool { return m.Model == d.Name() }); i >= 0 && d.Provider == "compat" {
		entry.BaseURL = listed[i].BaseURL
	}
	return entry
}
