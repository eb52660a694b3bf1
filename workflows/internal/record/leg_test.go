package record

import (
	"testing"

	"github.com/surehand-dev/surehand/runner/config"
)

func TestALostLegIsInDoubtIfItCouldReachOut(t *testing.T) {
	for name, c := range map[string]struct {
		settings config.Config
		needs    int
	}{
		"nothing":       {config.Config{}, 0},
		"a host":        {config.Config{Network: config.Network{Effect: []string{"example.com"}}}, 1},
		"an HTTP tool":  {config.Config{Tools: []config.Tool{{Name: "deploy"}}}, 1},
		"an MCP server": {config.Config{MCPServers: []config.MCPServer{{Name: "tracker"}}}, 1},
	} {
		task := Record{Config: c.settings}
		task.Begin(Leg{})
		if task.Weigh(ErrMissing); len(task.Needs) != c.needs {
			t.Errorf("with %s to reach, the task needs %v", name, task.Needs)
		}
	}
}
