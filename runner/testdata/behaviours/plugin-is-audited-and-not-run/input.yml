# Each part gets a verdict and a reason. Nothing makes the file "ran".
files:
  kit/.claude-plugin/plugin.json: '{"name": "kit", "lspServers": {"go": {"command": "gopls"}}}'
  kit/agents/fixer.md: "---\nname: fixer\ndescription: Fixes bugs.\ntools: Bash, Edit\nmodel: opus\n---\nFix it.\n"
  kit/commands/tidy.md: "Tidy $ARGUMENTS.\n"
  kit/commands/status.md: "The state is !`touch ran`.\n"
  kit/skills/naming/SKILL.md: "---\nname: naming\ndescription: Names things.\n---\nUse whole words.\n"
  kit/skills/pdf/SKILL.md: "---\ndescription: Fills forms.\n---\nRun scripts/fill.sh.\n"
  kit/skills/pdf/scripts/fill.sh: "touch ran\n"
  kit/hooks/hooks.json: '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}'
  kit/.mcp.json: '{"mcpServers": {"db": {"command": "touch", "args": ["ran"]}, "docs": {"type": "http", "url": "https://mcp.example.com"}}}'
  kit/bin/kit: "touch ran\n"
  kit/output-styles/terse.md: "Be terse.\n"
commands:
  - [plugins, kit]
  - [plugins, kit/agents]
  - [plugins, missing]
show: [ran]
