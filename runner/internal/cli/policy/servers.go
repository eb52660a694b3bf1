package policy

import (
	"fmt"

	"github.com/surehand-dev/surehand/runner/config"
)

func servers(listed []config.MCPServer) (lines []string) {
	for _, server := range listed {
		line := fmt.Sprintf("The MCP server %s is at %s", server.Name, withoutQuery(server.URL))
		if server.URL == "" {
			line = fmt.Sprintf("The MCP server %s is the program %q, which runs on your machine, NOT sandboxed", server.Name, server.Command[0])
		}
		if server.Secret != "" {
			line += ", and gets " + server.Secret
		}
		line += optional(". These tools count as reads: ", server.ReadOnly)
		if server.Recall.Tool != "" {
			line += ". The text of each task and question goes to its tool " + server.Recall.Tool
		}
		if server.Retain.Tool != "" {
			line += ". An answer's claims go to its tool " + server.Retain.Tool + " if their citations resolve"
		}
		if server.IsMemory() || server.Tools != nil {
			line += optional(". The agent may also call ", server.Tools) + ". No other tool of it is on offer"
		} else {
			line += ". All its tools are on offer"
		}
		lines = append(lines, line+". A call that is no read is stored first, and after a crash you are asked.")
	}
	return lines
}
