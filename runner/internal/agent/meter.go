package agent

import (
	"cmp"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

// thinkingRate is in tokens a second. A model that thinks in silence is billed for what it never sent.
const thinkingRate = 100

// meter is the model.Meter of one request, whose prompt has about input tokens.
type meter struct {
	budget     *Budget
	journal    *journal.Journal
	deployment *model.Deployment
	input      int
	// longest is the most that the latest try's reply could have.
	longest int
}

func (m *meter) Allow() (maxOutput int, err error) {
	d := m.deployment
	m.budget.bind(d)
	room, err := m.budget.reserve(d.Quote(m.input, shortestReply), d.Quote(m.input, d.Longest(m.input)))
	if err != nil {
		return 0, withPriceAdvice(err, d)
	}
	// Providers count a limit on the reply against the context.
	maxOutput = min(d.Affords(room, m.input), max(d.Context-m.input, shortestReply))
	least := d.Quote(m.input, shortestReply)
	m.longest = cmp.Or(maxOutput, d.Longest(m.input))
	most := ledger.Spend{USD: d.Quote(m.input, m.longest).USD, Tokens: d.Quote(m.input, maxOutput).Tokens}
	counted := m.budget.ifLost(least, most)
	// One request may cost more than is counted for it. From then on, a reply is limited to what would be.
	if counted.USD < most.USD && m.budget.Journal.Used().EstimatedFailures > 0 {
		maxOutput = min(d.Affords(ledger.Spend{USD: counted.USD, Tokens: room.Tokens}, m.input), m.longest)
		m.longest = cmp.Or(maxOutput, m.longest)
	}
	return maxOutput, m.budget.advance(d, counted)
}

func (m *meter) Failed(waste *model.Waste) {
	if waste != nil {
		output := max(waste.Written/bytesPerToken, int(waste.Lasted.Seconds())*thinkingRate)
		m.deployment.Bill(&waste.Usage, model.Guess{Input: m.input, Output: min(output, m.longest)})
		m.journal.Note(journal.Note{Usage: &waste.Usage})
	}
	m.budget.tried()
	_ = m.journal.Commit() // a pause may follow. A failure lasts, and the next commit tells of it.
}

// answered leaves it to the caller to note the usage, before the next commit.
func (m *meter) answered(reply *model.Reply) {
	m.deployment.Bill(&reply.Usage, model.Guess{Input: m.input, Output: reply.Message.Size() / bytesPerToken})
	m.budget.tried()
}
