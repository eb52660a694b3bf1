package swebench

import (
	"strings"
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/result"
)

func TestImageAndSettingsOfATask(t *testing.T) {
	b := &Batch{}
	b.Options.Spec.Config = config.Config{Image: config.Host, Accept: config.AcceptOne("true"), Network: config.Network{Read: []string{"example.com"}},
		Tools: []config.Tool{{Name: "search"}}, MCPServers: []config.MCPServer{{Name: "memory"}}, Budget: config.Budget{Steps: 7}}
	got := b.options(Instance{ID: "PyCQA__flake8-1"}).Spec.Config
	if strings.Replace(got.Image, "arm64", "x86_64", 1) != "swebench/sweb.eval.x86_64.pycqa_1776_flake8-1:latest" {
		t.Errorf("the image is %s", got.Image)
	}
	if len(got.Network.Read)+len(got.Tools)+len(got.MCPServers)+len(got.Accept) > 0 || got.Budget.Steps != 7 {
		t.Errorf("the settings are %+v", got)
	}
	own := Instance{ID: "a", Image: "example.com/own"}
	if got := b.options(own).Spec.Config.Image; got != own.Image {
		t.Errorf("the instance's own image became %s", got)
	}
	if b.Image = "example.com/flag"; b.options(own).Spec.Config.Image != b.Image {
		t.Error("--image does not win")
	}
}

func TestOnlyASharedLimitStopsTheBatch(t *testing.T) {
	patch := fileOfSize(t, maxPatchBytes+1)
	for reason, stops := range map[string]bool{"The agent reached the limit of 3 steps (budget.steps).": false, "The day's budget is spent.": true} {
		var p prediction
		err := p.conclude(t.Context(), &result.Result{Ended: result.Limit, Reason: reason, Exhausted: !stops, Patch: patch, Used: result.Used{Requests: 3}}, t.TempDir())
		if (err != nil) != stops || p.Finished || !strings.Contains(p.Reason, "over 4 MiB") {
			t.Errorf("%s: got %+v, %v", reason, p, err)
		}
	}
}
