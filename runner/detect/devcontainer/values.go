package devcontainer

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// paths is one path, or a list of them.
type paths []string

func (p *paths) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) != nil {
		return json.Unmarshal(data, (*[]string)(p))
	}
	if one != "" {
		*p = paths{one}
	}
	return nil
}

// scalar is text, or any other value as it was typed, so that 3.10 keeps its zero.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

// options are a feature's. Text alone is its version.
type options struct{ Version, Packages scalar }

func (o *options) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return o.Version.UnmarshalJSON(data)
	}
	type plain options
	return json.Unmarshal(data, (*plain)(o))
}

// commands is a shell command, the words of one, or several of either by name.
type commands []string

func (c *commands) UnmarshalJSON(data []byte) error {
	named := map[string]paths{}
	var words paths
	if json.Unmarshal(data, &words) == nil {
		named[""] = words
	} else if err := json.Unmarshal(data, &named); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		words := named[name]
		for i, word := range words {
			if len(words) > 1 && strings.ContainsAny(word, " &") {
				words[i] = "'" + word + "'" // no shell would have split it
			}
		}
		if command := strings.TrimSpace(strings.Join(words, " ")); command != "" {
			*c = append(*c, command)
		}
	}
	return nil
}
