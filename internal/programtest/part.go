package programtest

import "testing"

// Part is some of a wide table's cases. The plain run has the Sample, and a matrix_test.go behind the tag ci has the Rest.
type Part bool

const (
	Sample Part = true
	Rest   Part = false
)

// Run is t.Run for a case of this part.
func (p Part) Run(t *testing.T, sampled bool, name string, test func(*testing.T)) {
	if Part(sampled) == p {
		t.Run(name, test)
	}
}
