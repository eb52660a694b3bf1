//go:build ci

package result

import "testing"

func TestHostileTextStaysTextInOtherCases(t *testing.T) { testHostileTextStaysText(t, 2, 360) }

func TestTextCannotGiveACommandOrEndWithAMarkerInOtherCases(t *testing.T) {
	testTextCannotGiveACommandOrEndWithAMarker(t, 6, 85)
}
