//go:build ci

package workflows

import (
	"testing"

	"github.com/surehand-dev/surehand/internal/programtest"
)

func TestWorkIsDeliveredAfterWorkflowsChangeInOtherCases(t *testing.T) {
	testWorkIsDeliveredAfterWorkflowsChange(t, programtest.Rest)
}

func TestANewPushTokenIsWaitedForInOtherCases(t *testing.T) {
	testANewPushTokenIsWaitedFor(t, programtest.Rest)
}

func TestAPushIsTriedAgainAfterGitHubsOwnFaultInOtherCases(t *testing.T) {
	testAPushIsTriedAgainAfterGitHubsOwnFault(t, programtest.Rest)
}

func TestThePushedTreeIsTheAgentsInOtherCases(t *testing.T) {
	testThePushedTreeIsTheAgents(t, programtest.Rest)
}
