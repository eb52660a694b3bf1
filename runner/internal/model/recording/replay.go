package recording

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/internal/model"
	"github.com/surehand-dev/surehand/runner/result"
	"github.com/surehand-dev/surehand/runner/text"
)

// Player is a model that answers from a recording.
type Player struct {
	asker
	local     *strings.Replacer
	exchanges []exchange
}

// Replay opens a recording.
func Replay(path string, place Place, redact *strings.Replacer) (*Player, error) {
	exchanges, err := read(path)
	if err == nil && len(exchanges) == 0 {
		err = fmt.Errorf("the recording %s holds no reply: make it again with --record", path)
	}
	_, local := place.replacers()
	return &Player{newAsker(place, redact), local, exchanges}, err
}

// Name says whose replies these are.
func (p *Player) Name() string { return "replay/" + text.OneLine(p.exchanges[0].Model, 200) }

// Window is so large that nothing is compacted.
func (*Player) Window() int { return math.MaxInt32 }

// Complete takes the latest exchange that fits, since a turn is recorded again after a crash.
func (p *Player) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	asked := p.question(request)
	heard, why := p.lines(asked.Heard), "the recording has no such turn"
	for _, e := range slices.Backward(p.exchanges) {
		if e.Turn != asked.Turn {
			continue
		}
		recorded := p.lines(e.Heard)
		if !slices.Equal(recorded, heard) {
			why = difference(recorded, heard)
		} else if e.Conversation != asked.Conversation {
			why = "the task or the system prompt is not the recorded one"
		} else {
			reply := model.Reply{Message: model.Message{Role: model.Assistant, Text: p.local.Replace(e.Text)}, CutOff: e.CutOff,
				Usage: model.Usage{Input: min(max(e.Input, 0), 1e8), Output: min(max(e.Output, 0), 1e8)}}
			for _, call := range e.Calls {
				reply.Message.Calls = append(reply.Message.Calls, model.Call{Name: call.Name, Arguments: p.local.Replace(call.Arguments)})
			}
			return reply, nil
		}
	}
	return model.Reply{}, &result.Stop{Ending: result.Other,
		Reason: fmt.Sprintf("The replay diverged at turn %d: %s. Start from the same files, task and config, or record it again.", asked.Turn, why)}
}

func difference(recorded, heard []string) string {
	i := 0
	for i < len(recorded) && i < len(heard) && recorded[i] == heard[i] {
		i++
	}
	quote := func(lines []string) string {
		if i == len(lines) {
			return "nothing more"
		}
		return fmt.Sprintf("%.200q", lines[i])
	}
	return fmt.Sprintf("the recording has %s where this run has %s", quote(recorded), quote(heard))
}
