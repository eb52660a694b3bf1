package worker

import (
	"context"
	"slices"

	"github.com/surehand-dev/surehand/runner/internal/verify/testrun"
	"github.com/surehand-dev/surehand/runner/internal/workspace/process"
	"github.com/surehand-dev/surehand/runner/text"
)

// maxTestsReply leaves room for the encoding of results at their limit.
const maxTestsReply = 4 * testrun.MaxBytes

type testsReply struct {
	Ran     process.Result `json:"ran"`
	Results []byte         `json:"results"`
}

// Test is Exec for a command of the check. It also gives the results of the tests that the command ran.
func (c *Client) Test(ctx context.Context, command process.Command) (process.Result, testrun.Results, error) {
	reply, err := callTest.invoke(ctx, c, command, maxTestsReply)
	reply.Ran.Output, reply.Ran.Reply = text.Printable(text.ClipStart(reply.Ran.Output, maxToolReply)), ""
	return reply.Ran, testrun.Decode(reply.Results), err
}

func (s *server) test(ctx context.Context, command process.Command) (testsReply, error) {
	command.Env = slices.Concat(s.env.pairs(s.defaults), command.Env)
	ran, results, err := testrun.Run(ctx, s.dir, command)
	return testsReply{ran, results.Encode()}, err
}
