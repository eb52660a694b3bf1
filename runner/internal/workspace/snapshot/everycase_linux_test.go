//go:build ci

package snapshot

import "testing"

// TestEveryCase runs the costly tables and random tests in full. Without the tag, each runs a sample.
func TestEveryCase(t *testing.T) {
	t.Run("WhateverTheAgentDoes", TestWhateverTheAgentDoes)
	t.Run("APersonsCheckoutIsOnlyRead", TestAPersonsCheckoutIsOnlyRead)
	t.Run("WhatADeliveryLeaves", TestWhatADeliveryLeaves)
	t.Run("ADeliveryThatCannotBeWholeChangesNothing", TestADeliveryThatCannotBeWholeChangesNothing)
	t.Run("AnyChangeSetSurvivesACrash", TestAnyChangeSetSurvivesACrash)
	t.Run("FilesAndGitStateSurviveCrashes", TestFilesAndGitStateSurviveCrashes)
	t.Run("SavesAreDeltas", TestSavesAreDeltas)
	t.Run("WhatIsLostIsListed", TestWhatIsLostIsListed)
	t.Run("OnlyTheAgentsWorkInSubmodulesIsInThePatch", TestOnlyTheAgentsWorkInSubmodulesIsInThePatch)
	t.Run("SuspectsShowAnyChange", TestSuspectsShowAnyChange)
	t.Run("NothingIsLostWhenTheWatchIsGivenUp", TestNothingIsLostWhenTheWatchIsGivenUp)
	t.Run("ShedShadow", TestAShedShadowKeepsOnlyWhatTheChangeReplaced)
	t.Run("BrokenRepository", TestABrokenRepositoryDoesNotCostTheFiles)
	t.Run("RandomWork", TestRandomWork)
	t.Run("SuspectsFollowRandomWork", TestSuspectsFollowRandomWork)
}
