package httptool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/agent/tools"
	"github.com/surehand-dev/surehand/runner/internal/model"
)

const (
	maxArgumentBytes = 256 << 10
	maxAddressBytes  = 8 << 10
)

// Request is a call whose arguments are in order. The same call always gives the same bytes, as a resend must.
type Request struct {
	set  *Set
	tool tool
	// served is set, in the place of tool, for a call of an MCP server.
	served *served
	// address and probe still hold {effect_id}. No argument can add one, because braces are escaped.
	address, probe string
	body           string
}

// Parse checks a call. Its error is for the model to read.
func (s *Set) Parse(call model.Call) (*Request, error) {
	index := s.index(call.Name)
	if index < 0 {
		return s.parseServed(s.offered(), call)
	}
	t := s.tools[index]
	given, err := decodeArguments(call.Arguments)
	if err := cmp.Or(err, t.checkNames(given)); err != nil {
		return nil, err
	}
	r := &Request{set: s, tool: t, address: t.URL, probe: t.Probe}
	hasBody := t.Method != http.MethodGet && t.Method != http.MethodDelete
	var members []string
	for _, p := range t.Parameters {
		raw := string(given[p.Name])
		if raw == "" || raw == "null" {
			if !p.Optional {
				return nil, fmt.Errorf("%s needs the argument %q", t.Name, p.Name)
			}
			continue
		}
		text, err := valueOf(p, raw)
		if err == nil {
			err = r.place(p.Name, text)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("the argument %q %w", p.Name, err)
		case strings.Contains(t.URL, "{"+p.Name+"}"):
		case hasBody:
			members = append(members, tools.JSON(p.Name)+":"+raw)
		case strings.Contains(r.address, "?"):
			r.address += "&" + p.Name + "=" + url.QueryEscape(text)
		default:
			r.address += "?" + p.Name + "=" + url.QueryEscape(text)
		}
	}
	if max(len(r.address), len(r.probe)) > maxAddressBytes {
		return nil, fmt.Errorf("the arguments make an address of over %d bytes; shorten them", maxAddressBytes)
	}
	if hasBody {
		r.body = "{" + strings.Join(members, ",") + "}"
	}
	return r, nil
}

func (t tool) checkNames(given map[string]json.RawMessage) error {
	names := []string{}
	for _, p := range t.Parameters {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s has no argument %.60q; its arguments are %s", t.Name, name, tools.JSON(names))
		}
	}
	return nil
}

// valueOf returns a valid JSON value as the text that it has in an address. A number keeps all its digits.
func valueOf(p config.Parameter, raw string) (string, error) {
	text, fits := raw, false
	switch p.Type {
	case "string":
		fits = json.Unmarshal([]byte(raw), &text) == nil
	case "boolean":
		fits = raw == "true" || raw == "false"
	case "integer":
		fits = strings.Trim(raw, "-0123456789") == ""
	case "number":
		fits = strings.ContainsAny(raw[:1], "-0123456789")
	}
	if !fits {
		return "", fmt.Errorf("must be of type %s", p.Type)
	}
	if len(p.Choices) > 0 && !slices.Contains(p.Choices, text) {
		return "", fmt.Errorf("must be one of %s", tools.JSON(p.Choices))
	}
	return text, nil
}

func (r *Request) place(name, text string) error {
	// Many servers undo the escape of a slash before they resolve dots.
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	leavesPath := len(parts) == 0 || slices.Contains(parts, ".") || slices.Contains(parts, "..")
	for _, address := range []*string{&r.address, &r.probe} {
		if path, _, _ := strings.Cut(*address, "?"); leavesPath && strings.Contains(path, "{"+name+"}") {
			return errors.New(`is part of a path, so it cannot be empty or have "." or ".." as a part`)
		}
		*address = fill(*address, name, text)
	}
	return nil
}

// fill puts text in the place of each {name}, escaped for the part of the address that it is in.
func fill(address, name, text string) string {
	path, query, hasQuery := strings.Cut(address, "?")
	address = strings.ReplaceAll(path, "{"+name+"}", url.PathEscape(text))
	if hasQuery {
		address += "?" + strings.ReplaceAll(query, "{"+name+"}", url.QueryEscape(text))
	}
	return address
}
