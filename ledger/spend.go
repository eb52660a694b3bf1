package ledger

import "database/sql"

// Spend is an amount of money, and of tokens that have no price.
type Spend struct {
	USD    float64 `json:"usd"`
	Tokens int     `json:"tokens"`
}

// Plus adds other.
func (s Spend) Plus(other Spend) Spend { return Spend{s.USD + other.USD, s.Tokens + other.Tokens} }

// Minus takes other away, down to zero.
func (s Spend) Minus(other Spend) Spend {
	return Spend{max(s.USD-other.USD, 0), max(s.Tokens-other.Tokens, 0)}
}

// Within lowers each part to limit's.
func (s Spend) Within(limit Spend) Spend {
	return Spend{min(s.USD, limit.USD), min(s.Tokens, limit.Tokens)}
}

// Covers reports whether s is enough for need.
func (s Spend) Covers(need Spend) bool { return s.USD >= need.USD && s.Tokens >= need.Tokens }

// Reserve sets the task's share of a day's limit, which all tasks in the ledger have in common, and returns it. The share
// is what the task has spent that day, and as much of more as the other tasks' shares leave. It outlasts a crash.
func (t *Task) Reserve(day string, spent, more, limit Spend) (share Spend, err error) {
	err = t.write(func(tx *sql.Tx) error {
		var others Spend
		err := tx.QueryRow("SELECT total(usd), coalesce(sum(tokens), 0) FROM spend WHERE day = ? AND task != ?", day, t.id).Scan(&others.USD, &others.Tokens)
		if err != nil {
			return err
		}
		share = spent.Plus(more.Within(limit.Minus(others).Minus(spent)))
		_, err = tx.Exec("INSERT OR REPLACE INTO spend VALUES (?, ?, ?, ?)", day, t.id, share.USD, share.Tokens)
		return err
	})
	return share, err
}

// Shares adds up what all tasks have spent or reserved of a day.
func (l *Ledger) Shares(day string) (total Spend, err error) {
	err = l.db.QueryRow("SELECT total(usd), coalesce(sum(tokens), 0) FROM spend WHERE day = ?", day).Scan(&total.USD, &total.Tokens)
	return total, l.fault(err)
}
