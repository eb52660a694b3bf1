package config

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
)

func (d *decoder) tools(list value) (tools []Tool) {
	for _, v := range d.list(list) {
		var t Tool
		d.assign(d.mapping(v), fields{
			"name":        func(v value) { t.Name = d.lowerText(v) },
			"description": func(v value) { t.Description = d.text(v) },
			"method":      func(v value) { t.Method = strings.ToUpper(d.text(v)) },
			"url":         func(v value) { t.URL = d.text(v) },
			"parameters":  func(v value) { t.Parameters = d.parameters(v) },
			"headers":     func(v value) { t.Headers = d.textsByName(v) },
			"secret":      func(v value) { t.Secret = d.text(v) },
			"probe":       func(v value) { t.Probe = d.text(v) },
			"seconds":     func(v value) { t.Seconds = d.number(v) },

			"secret_header":   func(v value) { t.SecretHeader = d.text(v) },
			"idempotency_key": func(v value) { t.HonoursKey = d.boolean(v) },
		})
		tools = append(tools, t)
	}
	return tools
}

// parameters keeps the file's order. A parameter is a type, or a mapping.
func (d *decoder) parameters(v value) (parameters []Parameter) {
	for _, e := range d.mapping(v) {
		p := Parameter{Name: e.name, Type: "string"}
		setType := func(v value) { p.Type = d.lowerText(v) }
		if _, ok := e.value.node.(ast.MapNode); ok {
			d.assign(d.mapping(e.value), fields{
				"type":        setType,
				"description": func(v value) { p.Description = d.text(v) },
				"choices":     func(v value) { p.Choices = d.texts(v) },
				"optional":    func(v value) { p.Optional = d.boolean(v) },
			})
		} else if e.value.node != nil {
			setType(e.value)
		}
		parameters = append(parameters, p)
	}
	return parameters
}
