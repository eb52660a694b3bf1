package runner

import (
	"slices"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/leg/launch"
	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
)

// ModelKeys returns every provider's key that is set. Its arguments are as in Job.
func ModelKeys(getenv func(string) string, environ []string) (keys []string) {
	for _, credential := range (model.Env{Get: getenv, Names: model.Names(environ), Subscription: true}).Credentials() {
		keys = append(keys, credential.Key)
	}
	return keys
}

// CheckModels returns the error that Run would, if no model can be used under these settings.
func CheckModels(settings config.Config, getenv func(string) string, environ []string) error {
	_, err := launch.Models(settings, "", model.Env{Get: getenv, Names: model.Names(environ)})
	return err
}

// publishable leaves out of a private job's result what only quotes the conversation: a message from the middle of
// it, and what a control said about a call or a reply.
func (job Job) publishable(whole *result.Result) *result.Result {
	if !job.Private || whole == nil {
		return whole
	}
	r := *whole
	if r.Ended != result.Clean && r.Finish == nil {
		r.Said = ""
	}
	r.Controls = slices.Clone(r.Controls)
	for i := range r.Controls {
		r.Controls[i].Detail = ""
	}
	return &r
}
