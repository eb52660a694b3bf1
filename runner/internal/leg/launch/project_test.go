package launch

import (
	"testing"
	"testing/fstest"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/detect"
	"github.com/surehand-dev/surehand/runner/internal/gate/journal"
)

func TestOnlyANewTaskDetects(t *testing.T) {
	files := fstest.MapFS{"go.mod": {Data: []byte("module a\ngo 1.25\n")}}
	if got := withProject(Options{}, files); got.Image != "golang:1.25" || got.Setup == nil || got.Accept != nil {
		t.Errorf("a new task got %+v", got)
	}
	if got := withProject(Options{Resumed: true, Spec: journal.Spec{Config: config.Config{Image: "a"}}}, files); got.Image != "a" || got.Setup != nil {
		t.Errorf("a resumed task got %+v", got)
	}
	if got := withProject(Options{Spec: journal.Spec{Ask: true}}, files); got.Image != detect.PlainImage || got.Setup != nil {
		t.Errorf("a question got %+v", got)
	}
}
