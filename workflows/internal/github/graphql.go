package github

import (
	"context"
	"errors"
	"strings"

	"github.com/surehand-dev/surehand/workflows/internal/github/retry"
)

// variables holds those of every query. Each query sets the ones that it declares.
type variables struct {
	ID     string `json:"id,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Name   string `json:"name,omitempty"`
	Number int    `json:"number,omitempty"`
	After  string `json:"after,omitempty"`
}

// graphError is a refusal by GraphQL, which comes with the status 200.
type graphError struct{ Type, Message string }

func (e *graphError) Error() string { return e.Message }

func refusedAs(err error, kind string) bool {
	refusal, refused := errors.AsType[*graphError](err)
	return refused && refusal.Type == kind
}

// graphQL decodes the reply's data into data, unless that is nil. A mutation must be safe to repeat.
func (c *Client) graphQL(ctx context.Context, query string, values variables, data any) error {
	body := struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, values}
	return retry.Do(ctx, func() error {
		reply := struct {
			Data   any
			Errors []*graphError
		}{Data: data}
		response, err := c.post(ctx, "graphql", body, &reply)
		switch {
		case err != nil:
			return classify(err)
		case len(reply.Errors) == 0 && reply.Data == nil:
			return retry.Later(errors.New("GitHub's GraphQL reply was empty"))
		case len(reply.Errors) == 0:
			return nil
		case strings.HasPrefix(reply.Errors[0].Type, "RATE_LIMIT"):
			return retry.Limited(reply.Errors[0], retry.Until(response.Rate.Reset.Time))
		case strings.HasPrefix(reply.Errors[0].Message, "Something went wrong"):
			return retry.Later(reply.Errors[0])
		default:
			return reply.Errors[0]
		}
	})
}
