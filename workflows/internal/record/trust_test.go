package record

import "testing"

func TestTrustedBaseAfterALaptop(t *testing.T) {
	laptop := Leg{Lease: &Lease{}, Commit: "by hand"}
	for name, c := range map[string]struct {
		earlier []Leg
		trusted bool
	}{
		"only a laptop has pushed":       {[]Leg{laptop}, true},
		"a run pushed nothing":           {[]Leg{{Pin: "pin"}, laptop}, true},
		"a run pushed":                   {[]Leg{laptop, {Pin: "pin", Commit: "by an agent"}, laptop}, false},
		"a run did not say what it did":  {[]Leg{laptop, {}, laptop}, false},
		"no laptop, and the base is new": {[]Leg{{Pin: "pin"}}, false},
	} {
		task := Record{Base: "first", Legs: append(c.earlier, Leg{Base: "later"})}
		if task.OnTrustedBase() != c.trusted {
			t.Errorf("%s: trusted is not %t", name, c.trusted)
		}
	}
}
