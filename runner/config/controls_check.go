package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	maxControls       = 50
	maxControlName    = 40
	maxControlFlags   = 20
	maxControlSeconds = 3600
	maxControlTimes   = 1000
)

var hooks = []string{"start", "before_tool", "after_tool", "stop"}

func checkControls(controls []Control) *problem {
	return checkList("controls", controls, maxControls, func(key string, c Control) *problem {
		return cmp.Or(c.kindProblem(key), c.valueProblem(key), c.flagProblem(key, controls))
	})
}

func (c Control) isCustom() bool { return c.Run != "" || c.Go != "" }

// kindProblem refuses a key that would have no effect, since nobody would notice.
func (c Control) kindProblem(key string) *problem {
	kinds := map[string]bool{"block_read": len(c.BlockRead) > 0, "block_write": len(c.BlockWrite) > 0,
		"block_commands": len(c.BlockCommands) > 0, "block_classes": len(c.BlockClasses) > 0, "after_edit": c.AfterEdit != "",
		"require": c.Require != "", "coverage": c.Coverage != Coverage{}, "context": c.Context != "", "tool_calls": c.ToolCalls != 0,
		"run": c.Run != "", "go": c.Go != ""}
	all := slices.Sorted(maps.Keys(kinds))
	given := slices.DeleteFunc(slices.Clone(all), func(kind string) bool { return !kinds[kind] })
	if len(given) == 0 {
		return problemAt(key, "the control does nothing").withFix("give it one of %s", strings.Join(all, ", "))
	}
	timed := c.isCustom() || c.AfterEdit != "" || kinds["coverage"] || c.Require != "" && c.Require != "accept"
	switch kind := given[0]; {
	case len(given) > 1:
		return problemAt(key+"."+given[1], "the control already has %s", kind).withFix("make two controls of it")
	case c.Name == "":
		return problemAt(key, "the control has no name").withFix("add one, such as name: no-secrets")
	case c.Name == "protect":
		return problemAt(key+".name", "the top-level protect list goes by this name").withFix("choose another")
	case c.isCustom() && len(c.Hooks) == 0:
		return problemAt(key+"."+kind, "the control would never run").withFix("add hooks, from %s", strings.Join(hooks, ", "))
	case !c.isCustom() && len(c.Hooks) > 0:
		return problemAt(key+".hooks", "%s has its own hook, and cannot act on another", kind).withFix("remove hooks, or use run")
	case c.Verdict != "" && !strings.HasPrefix(kind, "block_"):
		return problemAt(key+".verdict", "only the block_ controls take a verdict").withFix("remove it, or write limit: {times: 1, then: ask}")
	case c.Seconds != 0 && !timed:
		return problemAt(key+".seconds", "this control runs no command of its own").withFix("remove seconds")
	case c.Context != "" && (c.Limit != ControlLimit{} || c.Reason != ""):
		return problemAt(key+".context", "context never objects, so it takes no limit and no reason").withFix("remove them")
	}
	return nil
}

func (c Control) valueProblem(key string) *problem {
	within := func(name string, n float64, limit int) *problem {
		if n > 0 && n <= float64(limit) {
			return nil
		}
		return problemAt(key+"."+name, "this needs a number above 0 and up to %d", limit)
	}
	p := cmp.Or(
		checkControlName(key+".name", c.Name),
		checkList(key+".block_read", c.BlockRead, maxListItems, checkGlob),
		checkList(key+".block_write", c.BlockWrite, maxListItems, checkGlob),
		checkList(key+".block_commands", c.BlockCommands, maxListItems, checkFirstWords),
		checkList(key+".block_classes", c.BlockClasses, maxListItems, oneOf("class", classes)),
		checkList(key+".hooks", c.Hooks, len(hooks), oneOf("hook", hooks)),
		checkList(key+".when.changed", c.When.Changed, maxListItems, checkGlob),
		checkList(key+".sets", c.Sets, maxControlFlags, checkControlName),
		checkText(key+".after_edit", c.AfterEdit), checkText(key+".require", c.Require), checkText(key+".context", c.Context),
		checkText(key+".run", c.Run), checkText(key+".go", c.Go), checkText(key+".reason", c.Reason),
		checkText(key+".coverage.run", c.Coverage.Run),
		oneOf("verdict", []string{"block", "ask"})(key+".verdict", cmp.Or(c.Verdict, "block")),
		within("seconds", cmp.Or(c.Seconds, 1), maxControlSeconds),
		within("tool_calls", float64(cmp.Or(c.ToolCalls, 1)), maxSteps),
	)
	if c.Limit != (ControlLimit{}) {
		p = cmp.Or(p, within("limit.times", float64(c.Limit.Times), maxControlTimes),
			oneOf("exit", []string{"give_up", "fail", "ask"})(key+".limit.then", cmp.Or(c.Limit.Then, "fail")))
	}
	if c.Coverage == (Coverage{}) {
		return p
	}
	if c.Coverage.Run == "" {
		return cmp.Or(p, problemAt(key+".coverage", "there is no command").withFix("add run, with one that prints a percentage"))
	}
	return cmp.Or(p, within("coverage.floor", c.Coverage.Floor, 100))
}

// flagProblem finds a condition that could never hold. A user's own control may set any flag.
func (c Control) flagProblem(key string, all []Control) *problem {
	return checkList(key+".when.flags", c.When.Flags, maxControlFlags, func(key, flag string) *problem {
		sets := func(other Control) bool {
			return other.isCustom() || slices.Contains(other.Sets, flag) && !slices.Contains(other.When.Flags, flag)
		}
		if !slices.ContainsFunc(all, sets) {
			return problemAt(key, "no other control sets the flag %.60q", flag).withFix("add it to the sets of one")
		}
		return checkControlName(key, flag)
	})
}

func checkControlName(key, name string) *problem {
	if name == "" || len(name) > maxControlName || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return problemAt(key, "%.60q is not a name", name).withFix("use up to %d letters, digits, - and _", maxControlName)
	}
	return nil
}
