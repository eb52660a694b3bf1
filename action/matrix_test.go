//go:build ci

package action_test

import (
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestPushedTreeIsTheAgentsInOtherCases(t *testing.T) {
	testPushedTreeIsTheAgents(t, programtest.Rest)
}

func TestARefusedChangeIsKeptAsAPatchInOtherCases(t *testing.T) {
	testARefusedChangeIsKeptAsAPatch(t, programtest.Rest)
}

func TestALostCheckpointIsNeverAFreshStartInOtherCases(t *testing.T) {
	testALostCheckpointIsNeverAFreshStart(t, programtest.Rest)
}

func TestPeopleEndThePullRequestDuringALegInOtherCases(t *testing.T) {
	testPeopleEndThePullRequestDuringALeg(t, programtest.Rest)
}

func TestAnUnknownOutcomeWaitsForResolveInOtherCases(t *testing.T) {
	testAnUnknownOutcomeWaitsForResolve(t, programtest.Rest)
}
