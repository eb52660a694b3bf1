package changeset

import (
	"fmt"
	"testing"
)

func TestALegsChangeJoinsWhatThePullRequestHeld(t *testing.T) {
	file := func(path, data string) Entry { return Entry{Path: path, Mode: Regular, Data: []byte(data)} }
	expect := func(set *Set, want string) {
		t.Helper()
		got := set.Base
		for _, entry := range set.Entries {
			got += fmt.Sprintf(" %s=%s", entry.Path, entry.Data)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	earlier := &Earlier{
		Made: Set{"fork", []Entry{file("added", "1"), {Path: "deleted"}, file("kept", "1"), file("undone", "1")}},
		Undo: Set{"tip", []Entry{{Path: "added"}, file("deleted", "0"), file("kept", "0"), file("undone", "0")}},
	}
	change := &Set{"tip", []Entry{file("undone", "0"), {Path: "added"}, file("later", "2")}}
	whole := earlier.Whole(change)
	expect(whole, "fork deleted= kept=1 later=2")
	expect(earlier.InLeg(whole), "tip added= later=2 undone=0")
	expect(earlier.InLeg(&Set{Base: "fork"}), "tip added= deleted=0 kept=0 undone=0")
	expect((*Earlier)(nil).InLeg((*Earlier)(nil).Whole(change)), "tip undone=0 added= later=2")
}
