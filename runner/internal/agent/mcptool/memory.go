package mcptool

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/fault"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
)

// forMemory checks the config's arguments against the server's schema, and leaves the caller only the one for the text.
func (t Tool) forMemory(memory config.MemoryTool, served json.RawMessage) (Tool, error) {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(served, &schema) // what cannot be read is left for the server to check
	given := append(slices.Sorted(maps.Keys(memory.With)), memory.Argument)
	for _, name := range given {
		if _, known := schema.Properties[name]; !known && len(schema.Properties) > 0 {
			return t, fault.WithFix(fmt.Errorf("has no argument %s in its tool %s", name, t.Served),
				fmt.Sprintf("use one of [%s]", strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")))
		}
	}
	for _, name := range schema.Required {
		if !slices.Contains(given, name) {
			return t, fault.WithFix(fmt.Errorf("needs the argument %.80q for its tool %s", name, t.Served), "give its value under `with`")
		}
	}
	t.fixed = map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(memory.With)) {
		value, err := typed(memory.With[name], schema.Properties[name])
		if err != nil {
			return t, fault.WithFix(fmt.Errorf("does not take %.80q as the argument %s of its tool %s (%.200s)", memory.With[name], name, t.Served, err),
				"correct it under `with`")
		}
		t.fixed[name] = value
	}
	t.Memory, t.Schema = memory, tools.Schema([]config.Parameter{{Name: memory.Argument, Type: "string"}})
	return t, nil
}

// typed is text as a string if the argument's schema takes that, and else as the JSON that it spells, such as a number.
func typed(text string, argument json.RawMessage) (json.RawMessage, error) {
	var schema jsonschema.Schema
	_ = json.Unmarshal(argument, &schema) // what cannot be read is left for the server to check
	rules, _ := schema.Resolve(nil)       // and so is a reference to another part
	if rules == nil || rules.Validate(text) == nil {
		return json.RawMessage(tools.JSON(text)), nil
	}
	var value any
	if json.Unmarshal([]byte(text), &value) != nil {
		return nil, rules.Validate(text)
	}
	return json.RawMessage(text), rules.Validate(value)
}

// Arguments is the JSON for a memory tool that is given text.
func (t Tool) Arguments(text string) string {
	arguments := maps.Clone(t.fixed)
	arguments[t.Memory.Argument] = json.RawMessage(tools.JSON(text))
	return tools.JSON(arguments)
}

// Facts divides a reply: a JSON list, or the lists in a JSON object, into their items, and other text into lines.
func Facts(parts []string) (facts []string) {
	for _, part := range parts {
		items, isJSON := jsonItems([]byte(part))
		if !isJSON {
			facts = append(facts, strings.Split(part, "\n")...)
		}
		for _, item := range items {
			var text string
			var compact bytes.Buffer
			if json.Unmarshal(item, &text) != nil && json.Compact(&compact, item) == nil {
				text = compact.String()
			}
			facts = append(facts, strings.Split(text, "\n")...)
		}
	}
	return slices.DeleteFunc(facts, func(fact string) bool { return strings.TrimSpace(fact) == "" })
}

func jsonItems(data []byte) (items []json.RawMessage, isJSON bool) {
	if json.Unmarshal(data, &items) == nil {
		return items, true
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil {
		return nil, false
	}
	// Beside text, a list of plain values is only a detail of one fact, such as its tags.
	hasList, hasText := false, false
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var list []json.RawMessage
		if object[key][0] == '[' && json.Unmarshal(object[key], &list) == nil {
			items, hasList = append(items, list...), true
		}
		hasText = hasText || object[key][0] == '"' || object[key][0] == '{'
	}
	if !hasList || hasText && !slices.ContainsFunc(items, func(item json.RawMessage) bool { return item[0] == '{' }) {
		return []json.RawMessage{data}, true
	}
	return items, true
}
