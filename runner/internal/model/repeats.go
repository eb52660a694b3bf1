package model

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// withoutRepeats drops each call that has come before under the same id, as gateways send that add the whole message
// to its pieces.
func withoutRepeats(parts []part) (once []part) {
	for _, p := range parts {
		repeated := func(other part) bool {
			return other.IsCall && other.call.ID == p.call.ID && other.call.Name == p.call.Name && sameArguments(other.call.Arguments, p.call.Arguments)
		}
		if !p.IsCall || !slices.ContainsFunc(once, repeated) {
			once = append(once, p)
		}
	}
	return once
}

// sameArguments overlooks spacing, escapes and the order of keys, since a gateway may encode its repeat anew.
func sameArguments(a, b string) bool {
	if a == b {
		return true
	}
	if !json.Valid([]byte(a)) || !json.Valid([]byte(b)) {
		return false
	}
	return reflect.DeepEqual(decoded(a), decoded(b))
}

func decoded(valid string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(valid))
	decoder.UseNumber() // long ids differ past what a float holds
	_ = decoder.Decode(&value)
	return value
}

// withoutRepeatedItems is withoutRepeats for a Responses stream that goes on to another program. Codex would run both.
func withoutRepeatedItems(stream []byte) []byte {
	var once [][]byte
	var seen []outputItem
	for line := range bytes.Lines(stream) {
		var event struct{ Item outputItem }
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		if isData && bytes.Contains(data, []byte("response.output_item.done")) && json.Unmarshal(data, &event) == nil && event.Item.CallID != "" {
			if slices.ContainsFunc(seen, func(item outputItem) bool { return item.CallID == event.Item.CallID && item.ID == event.Item.ID }) {
				continue // an event with no data is none
			}
			seen = append(seen, event.Item)
		}
		once = append(once, line)
	}
	return bytes.Join(once, nil)
}
