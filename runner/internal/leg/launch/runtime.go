package launch

import (
	"cmp"
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/runtimes"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// runtimeOf is nil where the built-in runtime does the work, as it does for every question.
func runtimeOf(spec journal.Spec) *runtimes.Program {
	if spec.Ask {
		return nil
	}
	return runtimes.Named(spec.Config.Runtime)
}

// maySubscribe reports whether Claude Code would make every request, so that a subscription's token can pay for them.
func maySubscribe(spec journal.Spec) bool {
	program := runtimeOf(spec)
	return program != nil && program.Protocol == model.Messages && !spec.Config.Stages().Consults()
}

// modelsFor returns those that the program can speak to.
func modelsFor(program *runtimes.Program, pool *model.Pool) (*model.Pool, error) {
	if program == nil {
		return pool, nil
	}
	if speaking := pool.Speaking(cmp.Or(program.Protocol, pool.Current().Protocol())); speaking != nil {
		return speaking, nil
	}
	fix := "set OPENAI_API_KEY and name an openai/ model"
	if program.Protocol == model.Messages {
		fix = "set ANTHROPIC_API_KEY or " + model.SubscriptionVariable + " and name an anthropic/ model"
	}
	return nil, fmt.Errorf("%s cannot use %s: %s, or a compat/ server that has %s", program.Title, pool.Current().Name(), fix, program.Protocol)
}

// Models is the pool that would do a task's work under these settings.
func Models(settings config.Config, source string, env model.Env) (*model.Pool, error) {
	spec := journal.Spec{Config: settings.WithDefaults()}
	env.Subscription = maySubscribe(spec)
	pool, err := model.NewPool(settings.Models, source, env)
	if err != nil {
		return nil, err
	}
	return modelsFor(runtimeOf(spec), pool)
}
