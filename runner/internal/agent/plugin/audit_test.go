package plugin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const agent = "---\ndescription: Reads.\n---\nRead."

type tree = map[string]string

// audited makes a link of content that starts with "-> ".
func audited(t *testing.T, files tree) string {
	dir := filepath.Join(t.TempDir(), "plugin")
	for name, content := range files {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o777)
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(content), 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	parts, err := Audit(dir)
	return fmt.Sprint(parts, err)
}

func TestAudit(t *testing.T) {
	for want, files := range map[string]tree{
		"[{agent x/a.md as the subagent a":             {manifestPath: "\ufeff{\r\n\"agents\": [\"./x/\", \"./x/a.md\"]}", "x/a.md": agent},
		"[{agent ../a.md the manifest names it":        {manifestPath: `{"agents": "../a.md"}`, "../a.md": agent},
		"[{agent agents/a.md it is a link":             {"agents/a.md": "-> ../../a.md", "../a.md": agent},
		"[{hook hooks it is a link":                    {"hooks": "-> ..", "../hooks.json": "{}"},
		"[{hook hooks/hooks.json it is not the JSON":   {"hooks/hooks.json": "{"},
		"[{hook hooks/hooks.json it would act":         {"hooks/hooks.json": `{"hooks": 1}`},
		"[{hook Stop (x) in .claude-plugin":            {manifestPath: `{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}`},
		"[{MCP server db (run a) in .mcp.json":         {".mcp.json": `{"db": {"command": "run", "args": ["a"]}}`},
		"[{MCP server .mcp.json it is over 1 MiB":      {".mcp.json": strings.Repeat(" ", maxJSONBytes+1)},
		"[{monitor log (tail) in m.json":               {manifestPath: `{"experimental": {"monitors": "m.json"}}`, "m.json": `[{"name": "log", "command": "tail"}]`},
		"[{other novelty in":                           {manifestPath: `{"name": "a", "novelty": 1}`},
		"[{command commands/a.md it brings hooks":      {"commands/a.md": "---\nhooks:\n  Stop: []\n---\nGo."},
		"[{command commands/a.md it runs a shell":      {"commands/a.md": "```!\ndate\n```"},
		"[{command commands/a.md it is over 64 KiB":    {"commands/a.md": strings.Repeat("a", 1<<17)},
		"[{skill SKILL.md as the playbook":             {"SKILL.md": "Use `a`! Then `b`."},
		"[] .claude-plugin/plugin.json cannot be audi": {manifestPath: "[]"},
		"name one plugin's own folder":                 {"README.md": "Words."},
	} {
		if got := audited(t, files); !strings.Contains(got, want) || strings.Contains(got, "} {") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
