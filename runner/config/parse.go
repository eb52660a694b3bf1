package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileBytes = 128 << 10
	// maxTokens keeps the parser quick on deeply nested input.
	maxTokens = 8000
)

// Parse reads a config file and checks every key and value. Errors start with name:line:column.
func Parse(name string, data []byte) (Config, error) {
	return parse(name, data, Config.problem)
}

// ParseRepository is Parse for a file that a repository supplies. It refuses an MCP server's command, and base_url on
// any provider but compat/, so that a repository can never send a named provider's key elsewhere.
func ParseRepository(name string, data []byte) (Config, error) {
	return parse(name, data, func(c Config) *problem {
		if p := c.problem(); p != nil {
			return p
		}
		for i, m := range c.Models {
			if m.BaseURL != "" && !strings.HasPrefix(m.Model, "compat/") {
				return problemAt(item("models", i)+".base_url", "a repository's config cannot send a named provider's key "+
					"to another address").withFix("use compat/NAME, or set SUREHAND_BASE_URL")
			}
		}
		return refuseCommands(c.MCPServers)
	})
}

func parse(name string, data []byte, check func(Config) *problem) (Config, error) {
	d := &decoder{name: name, places: map[string]*token.Position{}, anchors: map[string]ast.Node{}}
	if len(data) > maxFileBytes {
		return Config{}, d.errorAt(nil, fmt.Sprintf("the file is larger than %d KiB", maxFileBytes>>10), "move long commands into a script")
	}
	root, err := d.document(toText(data))
	if err != nil {
		return Config{}, err
	}
	c := d.config(root)
	if d.err != nil {
		return Config{}, d.err
	}
	if p := check(c); p != nil {
		return Config{}, d.placed(d.placeOf(p.key), p)
	}
	return c, nil
}

// toText decodes UTF-8 or UTF-16. Bytes that are not text become U+FFFD, and a web page's non-breaking spaces plain ones.
func toText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text))
}

// document returns the body of the only YAML document, or nil for an empty file.
func (d *decoder) document(text string) (ast.Node, error) {
	if i := strings.IndexAny(text, "\x00\ufffd"); i >= 0 {
		at := &token.Position{Line: 1 + strings.Count(text[:i], "\n"), Column: i - strings.LastIndex(text[:i], "\n")}
		return nil, d.errorAt(at, "this is not UTF-8 text", "save the file as UTF-8")
	}
	tokens := lexer.Tokenize(text)
	if len(tokens) > maxTokens {
		return nil, d.errorAt(tokens[maxTokens].Position, fmt.Sprintf("the file has more than %d YAML tokens", maxTokens), "shorten its lists")
	}
	content, second := firstDocument(tokens)
	if second != nil {
		return nil, d.errorAt(second.Position, "a second YAML document starts here", "remove the --- above it")
	}
	file, err := parser.Parse(content, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, d.syntaxError(err)
	}
	if len(file.Docs) == 0 {
		return nil, nil
	}
	return file.Docs[0].Body, nil
}

// firstDocument returns its tokens, and the start of the next if there is one. The parser cannot be asked, because
// it drops whatever follows an empty document.
func firstDocument(tokens token.Tokens) (content token.Tokens, second *token.Token) {
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DirectiveType:
			directiveLine = t.Position.Line
		case t.Type == token.CommentType || t.Position.Line == directiveLine:
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = len(content) > 0
		case ended:
			return nil, t
		default:
			content = append(content, t)
		}
	}
	return content, nil
}

func (d *decoder) syntaxError(err error) error {
	var at *token.Position
	cause := err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		at, cause = syntax.GetToken().Position, syntax.GetMessage()
	}
	return d.errorAt(at, fmt.Sprintf(`not valid YAML: %.200q`, cause), `indent with spaces, and quote a value that holds a colon or starts with a symbol`)
}

func (d *decoder) errorAt(at *token.Position, cause, fix string) error {
	return d.placed(at, &problem{cause: cause, fix: fix})
}

func (d *decoder) placed(at *token.Position, p *problem) error {
	if at == nil {
		at = &token.Position{Line: 1, Column: 1}
	}
	return fmt.Errorf("%s:%d:%d: %w", d.name, at.Line, at.Column, p.err())
}

func (d *decoder) config(root ast.Node) (c Config) {
	top := d.mapping(value{node: root})
	// A newer file may have keys that are unknown here, so its version speaks first.
	for _, e := range top {
		if e.name == "version" && e.value.node != nil {
			c.Version = d.whole(e.value)
			if p := checkVersion(c.Version); p != nil {
				d.fail(e.value, p.cause, p.fix)
			}
		}
	}
	d.assign(top, fields{
		"version":  func(value) {},
		"models":   func(v value) { c.Models = d.models(v) },
		"runtime":  func(v value) { c.Runtime = d.lowerText(v) },
		"image":    func(v value) { c.Image = d.text(v) },
		"user":     func(v value) { c.User = d.lowerText(v) },
		"setup":    func(v value) { c.Setup = d.texts(v) },
		"accept":   func(v value) { c.Accept = d.text(v) },
		"protect":  func(v value) { c.Protect = d.texts(v) },
		"budget":   func(v value) { c.Budget = d.budget(v) },
		"env":      func(v value) { c.Env = d.textsByName(v) },
		"ask":      func(v value) { c.Ask = d.ask(v) },
		"tools":    func(v value) { c.Tools = d.tools(v) },
		"github":   func(v value) { c.GitHub = d.github(v) },
		"preset":   func(v value) { c.Preset = d.lowerText(v) },
		"presets":  func(v value) { c.Presets = d.presets(v) },
		"controls": func(v value) { c.Controls = d.controls(v) },

		"mcp_servers": func(v value) { c.MCPServers = d.mcpServers(v) },
		"network": func(v value) {
			d.assign(d.mapping(v), fields{
				"read":   func(v value) { c.Network.Read = d.lowerTexts(v) },
				"effect": func(v value) { c.Network.Effect = d.lowerTexts(v) },
			})
		},
	})
	return c
}

func (d *decoder) models(list value) (models []Model) {
	for _, v := range d.list(list) {
		var m Model
		if _, ok := v.node.(ast.MapNode); ok {
			d.assign(d.mapping(v), fields{
				"model":    func(v value) { m.Model = d.text(v) },
				"base_url": func(v value) { m.BaseURL = d.text(v) },
				"context":  func(v value) { m.Context = d.whole(v) },
				"price":    func(v value) { m.Price = d.price(v) },
				"free":     func(v value) { m.Free = d.boolean(v) },
			})
		} else {
			m.Model = d.text(v)
		}
		if m.Model == "" {
			d.fail(v, "the model has no name", "add model: PROVIDER/NAME")
		}
		if provider, name, ok := strings.Cut(m.Model, "/"); ok {
			m.Model = strings.ToLower(provider) + "/" + name
		}
		models = append(models, m)
	}
	return models
}

func (d *decoder) budget(v value) (b Budget) {
	d.assign(d.mapping(v), fields{
		"task_usd":  func(v value) { b.TaskUSD = d.number(v) },
		"daily_usd": func(v value) { b.DailyUSD = d.number(v) },
		"minutes":   func(v value) { b.Minutes = d.number(v) },
		"steps":     func(v value) { b.Steps = d.whole(v) },
		"legs":      func(v value) { b.Legs = d.whole(v) },

		"task_tokens":   func(v value) { b.TaskTokens = d.whole(v) },
		"daily_tokens":  func(v value) { b.DailyTokens = d.whole(v) },
		"check_minutes": func(v value) { b.CheckMinutes = d.number(v) },
	})
	return b
}
