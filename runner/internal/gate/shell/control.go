package shell

import "mvdan.cc/sh/v3/syntax"

// maxItems is how many items of a for loop are followed one by one.
const maxItems = 16

func (w *walker) ifClause(c *syntax.IfClause) {
	var ends []*state
	for ; c != nil; c = c.Else {
		otherwise := w.condition(c.Cond)
		w.list(c.Then)
		if len(c.Cond) > 0 {
			ends, w.now = append(ends, w.now), otherwise
		}
	}
	for _, end := range ends {
		w.merge(end)
	}
}

func (w *walker) condition(statements []*syntax.Stmt) (failed *state) {
	if len(statements) == 0 {
		return w.now
	}
	w.list(statements[:len(statements)-1])
	_, failed = w.statement(statements[len(statements)-1])
	return failed
}

// caseClause lets each branch follow on the one before, as it may with ";&".
func (w *walker) caseClause(c *syntax.CaseClause) {
	w.scan(c.Word)
	for _, item := range c.Items {
		for _, pattern := range item.Patterns {
			w.scan(pattern)
		}
		skipped := w.now
		w.list(item.Stmts)
		w.merge(skipped)
	}
}

func (w *walker) whileClause(c *syntax.WhileClause) {
	w.loop(func() {
		w.list(c.Cond)
		w.jumps = append(w.jumps, w.now)
		w.list(c.Do)
	})
}

func (w *walker) forClause(c *syntax.ForClause) {
	iterator, overWords := c.Loop.(*syntax.WordIter)
	if !overWords {
		w.loop(func() {
			w.scan(c.Loop)
			w.list(c.Do)
		})
		return
	}
	items := splitItems(w.now.get("@"))
	if iterator.InPos.IsValid() {
		items = w.fields(iterator.Items)
	}
	if len(items) == 0 || len(items) > maxItems {
		items = []string{anyOf(items)}
	}
	w.loop(func() {
		for _, item := range items {
			w.assign(iterator.Name.Value, item, false)
			w.list(c.Do)
		}
	})
}

// loop follows round until its start covers every state that it can lead to. Values only get vaguer, so that is soon.
func (w *walker) loop(round func()) {
	repeated, jumps := w.repeated, len(w.jumps)
	w.repeated = true
	for w.spend(statementCost) {
		start := w.now
		round()
		w.merge(start)
		// "break 2" also ends the loop around this one, so the jumps stay on the list.
		for _, jump := range w.jumps[jumps:] {
			w.merge(jump)
		}
		if w.now.equal(start) {
			break
		}
	}
	w.repeated = repeated
}

type function struct {
	body    *syntax.Stmt
	running bool
}

func (w *walker) define(c *syntax.FuncDecl) {
	if c.Name == nil {
		w.note(Opaque, "it defines a function with no name")
		return
	}
	if old := w.functions[c.Name.Value]; old != nil && old.body != c.Body {
		// Either may be the one that is called.
		w.note(Opaque, "it defines "+show(c.Name.Value)+" twice")
		w.apart(func() string { return w.invoke(old, nil) })
	}
	w.functions[c.Name.Value] = &function{body: c.Body}
}

func (w *walker) invoke(f *function, arguments []string) string {
	if f.running {
		w.note(Opaque, "a function calls itself")
		return anything
	}
	before, jumps := w.now, len(w.jumps)
	f.running, w.now = true, w.now.withArguments(arguments)
	out := w.settled(f.body)
	f.running = false
	for _, jump := range w.jumps[jumps:] {
		w.merge(jump)
	}
	// What the function set may have been local to it.
	dir := w.now.dir
	w.merge(before)
	w.now = w.now.in(dir)
	return out
}
