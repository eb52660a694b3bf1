package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/surehand-dev/surehand/ledger"
	"github.com/surehand-dev/surehand/workflows/internal/gitremote"
	"github.com/surehand-dev/surehand/workflows/internal/retry"
)

const (
	// spendRef is where a repository's tasks share out the day's budget.
	spendRef    = "refs/surehand/spend"
	spendSchema = "spend/v1"
	// Every task races for this ref, and one wins each round.
	maxSpendRaces = 50
)

var spendFile = file{spendRef, "spend.json"}

// Spending holds the shares of today and yesterday. The run job cannot write, so admit sets aside all that a leg may
// spend, and publish gives back the rest. A leg counts on the day, in UTC, on which it began.
type Spending struct {
	Schema string  `json:"schema"`
	Shares []share `json:"shares"`
}

// share is the stretch of a task's total that falls on one day.
type share struct {
	Day  string       `json:"day"`
	Task string       `json:"task"`
	Leg  int          `json:"leg"`
	From ledger.Spend `json:"from"`
	UpTo ledger.Spend `json:"up_to"`
}

// ChangeSpending stores what change does, by compare-and-swap, so change may be called again.
func ChangeSpending(ctx context.Context, remote *gitremote.Remote, subject string, change func(*Spending)) error {
	for range maxSpendRaces {
		at, stored, err := spendFile.read(ctx, remote)
		if err != nil {
			return err
		}
		s, err := decodeSpending(stored)
		if err != nil {
			return err
		}
		change(s)
		data, err := json.MarshalIndent(s, "", "  ")
		if err != nil || bytes.Equal(data, stored) {
			return err
		}
		if _, err = spendFile.swap(ctx, remote, at, data, subject); !errors.Is(err, gitremote.ErrMoved) {
			return err
		}
		if err := retry.Sleep(ctx, rand.N(time.Second)); err != nil {
			return err
		}
	}
	return fmt.Errorf("%s keeps changing; re-run the job once fewer tasks are starting", spendRef)
}

// LoadSpending needs only a token that can read.
func LoadSpending(ctx context.Context, remote *gitremote.Remote) (*Spending, error) {
	_, stored, err := spendFile.read(ctx, remote)
	if err != nil {
		return nil, err
	}
	return decodeSpending(stored)
}

func decodeSpending(data []byte) (*Spending, error) {
	if data == nil {
		return &Spending{Schema: spendSchema}, nil
	}
	var s Spending
	switch err := json.Unmarshal(data, &s); {
	case s.Schema != "" && s.Schema != spendSchema:
		return nil, fmt.Errorf("%s has the format %.40q, and this Surehand reads %s; use a newer version of the action", spendRef, s.Schema, spendSchema)
	case err != nil || s.Schema == "":
		return nil, fmt.Errorf("%s is damaged; delete it with `git push origin :%[1]s`, which starts the day's count again", spendRef)
	}
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	s.Shares = slices.DeleteFunc(s.Shares, func(old share) bool { return old.Day < yesterday })
	return &s, nil
}

// Left is what remains of the daily budget on the day of the task's latest leg, if that leg has no share yet.
func (s *Spending) Left(task *Record) ledger.Spend {
	budget := task.Config.Caps()
	left := ledger.Spend{USD: budget.DailyUSD, Tokens: budget.DailyTokens}
	for _, other := range s.Shares {
		if other.Day != task.day() {
			continue
		}
		if other.Task == task.ID {
			other.UpTo = task.spent()
		}
		left = left.Minus(other.UpTo.Minus(other.From))
	}
	return left
}

// Hold gives the task's latest leg its share, once, and returns the total at which the task has used that up.
func (s *Spending) Hold(task *Record) ledger.Spend {
	own := s.shareOf(task)
	if own.Leg != task.Leg().Number {
		budget := task.Config.Caps()
		wanted := ledger.Spend{USD: budget.TaskUSD, Tokens: budget.TaskTokens}.Minus(task.spent())
		own.Leg, own.UpTo = task.Leg().Number, task.spent().Plus(wanted.Within(s.Left(task)))
	}
	return own.UpTo
}

// Settle cuts the share of the task's latest leg down to what it is known to have spent.
func (s *Spending) Settle(task *Record) {
	if own := s.shareOf(task); own.Leg <= task.Leg().Number {
		own.Leg, own.UpTo = task.Leg().Number, task.spent()
	}
}

func (s *Spending) shareOf(task *Record) *share {
	i := slices.IndexFunc(s.Shares, func(own share) bool { return own.Task == task.ID && own.Day == task.day() })
	if i < 0 {
		var before ledger.Spend
		for _, leg := range task.Legs[:len(task.Legs)-1] {
			before = before.Plus(ledger.Spend{USD: leg.Used.USD(), Tokens: leg.Used.UnpricedTokens}.Minus(before))
		}
		i, s.Shares = len(s.Shares), append(s.Shares, share{Day: task.day(), Task: task.ID, From: before, UpTo: before})
	}
	return &s.Shares[i]
}

func (r *Record) day() string { return r.Leg().Started.UTC().Format(time.DateOnly) }

func (r *Record) spent() ledger.Spend {
	return ledger.Spend{USD: r.Memory.Used.USD(), Tokens: r.Memory.Used.UnpricedTokens}
}
