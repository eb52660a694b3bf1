// Package allowed rebuilds another program's model request from the parts that are known to be inert. A provider
// stands outside the network gate, so nothing in a request may make it fetch an address or run a tool.
//
// A field that is not listed is left out, so that a newer program still works. A kind of tool or content that is not
// listed is refused, since the request would mean something else without it. Each object that is looked into is
// written anew, so that a repeated or oddly spelled key cannot mean one thing here and another to the provider.
package allowed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Fields are those of a JSON object, each as it was written.
type Fields = map[string]json.RawMessage

// Messages returns what may be sent of a request to Anthropic's Messages.
func Messages(body []byte) (Fields, error) { return messagesRequest().request(body) }

// Responses does the same for OpenAI's Responses.
func Responses(body []byte) (Fields, error) { return responsesRequest().request(body) }

// Chat does the same for Chat Completions.
func Chat(body []byte) (Fields, error) { return chatRequest().request(body) }

func (s shape) request(body []byte) (fields Fields, err error) {
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return nil, errors.New("the request is not a JSON object")
	}
	return fields, s.filter(fields)
}

// rule returns what may be sent of a value.
type rule func(json.RawMessage) (json.RawMessage, error)

// shape has a rule for each field of an object that is passed on.
type shape map[string]rule

// plain is an object with these fields, none of which a provider acts on.
func plain(names string) shape {
	s := shape{}
	for name := range strings.FieldsSeq(names) {
		s[name] = func(value json.RawMessage) (json.RawMessage, error) { return value, nil }
	}
	return s
}

func (s shape) with(name string, r rule) shape {
	s[name] = r
	return s
}

func (s shape) filter(fields Fields) (err error) {
	maps.DeleteFunc(fields, func(name string, _ json.RawMessage) bool { return s[name] == nil })
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if string(fields[name]) == "null" {
			continue
		}
		fields[name], err = s[name](fields[name])
		if err != nil {
			return err
		}
	}
	return nil
}

var errMalformed = errors.New("a part of the request does not have the form that its protocol gives it")

func (s shape) object(value json.RawMessage) (json.RawMessage, error) {
	var fields Fields
	if json.Unmarshal(value, &fields) != nil || fields == nil {
		return nil, errMalformed
	}
	err := s.filter(fields)
	return encode(fields), err
}

// kinds has a shape for each value of an object's field "type". The empty one is for an object that has none.
type kinds map[string]shape

func (k kinds) tool(value json.RawMessage) (json.RawMessage, error) {
	return k.pick(value, "the provider itself would run the tool %.60q, which Surehand does not allow")
}

func (k kinds) content(value json.RawMessage) (json.RawMessage, error) {
	return k.pick(value, "the request has a part of the type %.60q, which the provider might fetch or run, so Surehand does not pass it on")
}

func (k kinds) pick(value json.RawMessage, refusal string) (json.RawMessage, error) {
	var fields Fields
	var kind string
	if json.Unmarshal(value, &fields) != nil || fields == nil || fields["type"] != nil && json.Unmarshal(fields["type"], &kind) != nil {
		return nil, errMalformed
	}
	if k[kind] == nil {
		return nil, fmt.Errorf(refusal, kind)
	}
	err := k[kind].filter(fields)
	if kind != "" {
		fields["type"] = encode(kind)
	}
	return encode(fields), err
}

func list(each rule) rule {
	return func(value json.RawMessage) (_ json.RawMessage, err error) {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			return nil, errMalformed
		}
		for i := range items {
			items[i], err = each(items[i])
			if err != nil {
				return nil, err
			}
		}
		return encode(items), nil
	}
}

func textOr(other rule) rule {
	return func(value json.RawMessage) (json.RawMessage, error) {
		if bytes.HasPrefix(value, []byte(`"`)) {
			return value, nil
		}
		return other(value)
	}
}

func encode[T string | Fields | []json.RawMessage](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // its parts have been parsed
	return bytes.TrimSpace(out.Bytes())
}
