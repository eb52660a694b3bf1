package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

func (d *decoder) config(root ast.Node) (c Config) {
	top := d.mapping(value{node: root})
	// A newer file may have keys that are unknown here, so its version speaks first.
	for _, e := range top {
		if e.name == "version" && e.value.node != nil {
			if p := checkVersion(d.whole(e.value)); p != nil {
				d.fail(e.value, p.cause, p.fix)
			}
		}
	}
	d.assign(top, d.keysOf(reflect.ValueOf(&c)))
	return c
}

// keysOf gives a key for each field of a struct: its name in JSON, unless it has the tag key. The tag form is for store and inForm.
func (d *decoder) keysOf(record reflect.Value) fields {
	known := fields{}
	for field, target := range reflect.Indirect(record).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known[cmp.Or(field.Tag.Get("key"), name)] = func(v value) { d.store(v, target, field.Tag.Get("form")) }
	}
	return known
}

// store reads a value as the type of its target. A number must be above zero, unless its form is count or it is a pointer.
func (d *decoder) store(v value, target reflect.Value, form string) {
	switch to := target.Addr().Interface().(type) {
	case *string:
		*to = inForm(form, d.text(v))
	case *bool:
		*to = d.boolean(v)
	case **bool:
		*to = new(d.boolean(v))
	case *Accept:
		*to = d.accept(v)
	case *map[string]Service:
		*to = map[string]Service{}
		for _, e := range d.mapping(v) {
			var service Service
			d.assign(d.mapping(e.value), d.keysOf(reflect.ValueOf(&service)))
			(*to)[e.name] = service
		}
	case *float64:
		*to = d.number(v)
	case **float64:
		*to = new(0.0)
		if d.text(v) != "0" {
			**to = d.number(v)
		}
	case *int:
		*to = 0
		if form != "count" || d.text(v) != "0" {
			*to = d.whole(v)
		}
	case *[]string:
		*to = []string{}
		for _, v := range d.list(v) {
			*to = append(*to, inForm(form, d.text(v)))
		}
	case *map[string]string:
		*to = map[string]string{}
		for _, e := range d.mapping(v) {
			(*to)[e.name] = d.scalar(e.value)
		}
	case *Model:
		d.model(v, to)
	case *MemoryTool:
		d.assign(d.mapping(v), d.keysOf(target))
		if to.Tool == "" {
			d.fail(v, "no tool is named", "write {tool: NAME, argument: NAME}")
		}
	case *[]Control:
		*to = d.controls(v)
	case *[]Parameter:
		*to = d.parameters(v)
	case *map[string]Preset:
		*to = d.presets(v)
	case *[]Model, *[]Tool, *[]MCPServer, *[]Registry:
		for i, v := range d.list(v) {
			target.Set(reflect.Append(target, reflect.Zero(target.Type().Elem())))
			d.store(v, target.Index(i), form)
		}
	default:
		d.assign(d.mapping(v), d.keysOf(target))
	}
}

// inForm gives one spelling to text that may be typed in several.
func inForm(form, text string) string {
	switch form {
	case "lower":
		return strings.ToLower(text)
	case "upper":
		return strings.ToUpper(text)
	case "login":
		return strings.TrimPrefix(text, "@")
	case "role": // a size, or PROVIDER/NAME
		first, _, _ := strings.Cut(text, "/")
		return strings.ToLower(first) + text[len(first):]
	}
	return text
}

// model takes a name, or a mapping.
func (d *decoder) model(v value, m *Model) {
	if _, ok := v.node.(ast.MapNode); ok {
		d.assign(d.mapping(v), d.keysOf(reflect.ValueOf(m)))
	} else {
		m.Model = d.text(v)
	}
	if m.Model == "" {
		d.fail(v, "the model has no name", "add model: PROVIDER/NAME")
	} else if strings.Contains(m.Model, "/") {
		m.Model = inForm("role", m.Model)
	}
}

// accept takes a command, or commands by name.
func (d *decoder) accept(v value) (accept Accept) {
	if _, ok := v.node.(ast.MapNode); !ok {
		return AcceptOne(d.text(v))
	}
	for _, e := range d.mapping(v) {
		if e.name == "" {
			d.fail(e.value, "the command has no name", "give it one, such as test")
		}
		accept = append(accept, Command{Name: e.name, Run: d.text(e.value)})
	}
	return accept
}

func (d *decoder) controls(list value) (controls []Control) {
	for _, v := range d.list(list) {
		var c Control
		d.assign(d.mapping(v), d.keysOf(reflect.ValueOf(&c)))
		if strings.EqualFold(c.Require, "accept") {
			c.Require = "accept"
		}
		if c.Name != "" && slices.ContainsFunc(controls, func(other Control) bool { return other.Name == c.Name }) {
			d.fail(v, fmt.Sprintf("another control is named %.60q", c.Name), "rename one of the two")
		}
		controls = append(controls, c)
	}
	return controls
}

// parameters keeps the file's order. A parameter is a type, or a mapping.
func (d *decoder) parameters(v value) (parameters []Parameter) {
	for _, e := range d.mapping(v) {
		p := Parameter{Name: e.name, Type: "string"}
		known := d.keysOf(reflect.ValueOf(&p))
		delete(known, "name")
		if _, ok := e.value.node.(ast.MapNode); ok {
			d.assign(d.mapping(e.value), known)
		} else if e.value.node != nil {
			known["type"](e.value)
		}
		parameters = append(parameters, p)
	}
	return parameters
}

// presets lays each one's keys over the built-in preset of its name.
func (d *decoder) presets(v value) map[string]Preset {
	presets, known := map[string]Preset{}, fields{}
	for _, name := range presetNames {
		known[name] = func(v value) {
			p := builtinPreset(name)
			d.assign(d.mapping(v), d.keysOf(reflect.ValueOf(&p)))
			presets[name] = p
		}
	}
	d.assign(d.mapping(v), known)
	return presets
}
