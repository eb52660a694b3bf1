//go:build ci

package runner_test

import (
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestEveryProviderHandsOverToEveryOtherInOtherCases(t *testing.T) {
	testEveryProviderHandsOverToEveryOther(t, programtest.Rest)
}

func TestAHandoverSurvivesAKillInOtherCases(t *testing.T) {
	testAHandoverSurvivesAKill(t, programtest.Rest)
}

func TestALongHistoryIsCompactedInOtherCases(t *testing.T) {
	testALongHistoryIsCompacted(t, programtest.Rest)
}

func TestEachFailureIsToldApartInOtherCases(t *testing.T) {
	testEachFailureIsToldApart(t, programtest.Rest)
}
