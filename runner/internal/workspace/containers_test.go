//go:build containers

package workspace

import (
	"os"
	"testing"
)

func TestContainerWorkspace(t *testing.T) {
	image := os.Getenv("SUREHAND_TEST_IMAGE")
	if image == "" {
		t.Fatal("this test needs an engine and an image of its own: run it under .ci/with-engine")
	}
	suite(t, image)
}
