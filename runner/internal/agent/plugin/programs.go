package plugin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// refusedKind is a kind of part that Surehand never uses. items names the parts in one of its JSON values. Without
// items, each file is one part.
type refusedKind struct {
	kind, key, usual, reason string
	items                    func(value json.RawMessage, key string) []string
}

var refusedKinds = []refusedKind{
	{"hook", "hooks", "hooks/hooks.json", "it would act outside the gate and the ledger; declare a control instead", hooks},
	{"MCP server", "mcpServers", ".mcp.json", "its tools would act outside the gate and the ledger", servers},
	{"LSP server", "lspServers", ".lsp.json", "it is a program that would keep running", servers},
	{"monitor", "monitors", "monitors/monitors.json", "it is a program that would keep running", monitors},
	{"executable", "", "bin", "it would put a program on the agent's PATH; install it with setup instead", nil},
	{"workflow", "workflows", "workflows", "it is a script for Claude Code to run", nil},
	{"channel", "channels", "", "it would let messages from outside into the conversation", nil},
	{"settings", "settings", "settings.json", "only Surehand's own config sets what an agent may do", nil},
	{"output style", "outputStyles", "output-styles", "it would replace the agent's system prompt", nil},
	{"theme", "themes", "themes", "it colours Claude Code's own screen", nil},
	{"dependency", "dependencies", "", "it is another plugin; audit that one too", nil},
}

// metadata are the manifest's keys that describe the plugin, and add nothing to it.
var metadata = []string{"$schema", "name", "displayName", "version", "description", "author", "homepage", "repository", "license", "keywords", "metadata"}

func (a *audit) programs() {
	for _, k := range refusedKinds {
		if k.usual == "" { // its values are no paths
			if a.manifest[k.key] != nil {
				a.refuse(k.kind, k.key+" in "+manifestPath, k.reason)
				delete(a.manifest, k.key)
			}
			continue
		}
		found, inline := a.locate(k.kind, k.key, k.usual)
		for _, name := range found {
			var value json.RawMessage
			if k.items == nil {
				a.refuse(k.kind, name, k.reason)
			} else if err := a.readJSON(name, &value); err != nil {
				a.refuse(k.kind, name, err.Error())
			} else {
				a.refuseItems(k, name, value)
			}
		}
		for _, value := range inline {
			a.refuseItems(k, manifestPath, value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(a.manifest)) {
		if !slices.Contains(metadata, key) {
			a.refuse("other", key+" in "+manifestPath, "Surehand has no use for this key")
		}
	}
}

// refuseItems counts a value whose items cannot be made out as one part.
func (a *audit) refuseItems(k refusedKind, file string, value json.RawMessage) {
	var items []string
	if k.items != nil {
		items = k.items(value, k.key)
	}
	if len(items) == 0 {
		a.refuse(k.kind, file, k.reason)
	}
	for _, item := range items {
		a.refuse(k.kind, item+" in "+file, k.reason)
	}
}

// program is what hooks, servers and monitors have in common.
type program struct {
	Name, Type, Command, URL string
	Args                     []string
}

func (p program) label(name string) string {
	return fmt.Sprintf("%s (%s)", name, strings.Join(append([]string{cmp.Or(p.Command, p.URL, p.Type)}, p.Args...), " "))
}

// unwrap reads an object that may or may not be wrapped in one more, under key. What does not fit T is left empty.
func unwrap[T any](value json.RawMessage, key string) (named map[string]T) {
	var outer map[string]json.RawMessage
	if json.Unmarshal(value, &outer) == nil && outer[key] != nil {
		value = outer[key]
	}
	_ = json.Unmarshal(value, &named) // it is refused whatever its shape
	return named
}

func hooks(value json.RawMessage, key string) (items []string) {
	events := unwrap[[]struct{ Hooks []program }](value, key)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		for _, group := range events[event] {
			for _, hook := range group.Hooks {
				items = append(items, hook.label(event))
			}
		}
	}
	return items
}

func servers(value json.RawMessage, key string) (items []string) {
	named := unwrap[program](value, key)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		items = append(items, named[name].label(name))
	}
	return items
}

func monitors(value json.RawMessage, _ string) (items []string) {
	list := make([]program, 1)
	if json.Unmarshal(value, &list[0]) != nil && json.Unmarshal(value, &list) != nil {
		return nil
	}
	for _, monitor := range list {
		items = append(items, monitor.label(monitor.Name))
	}
	return items
}
