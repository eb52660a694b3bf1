package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The decoder finds keys by reflection, so a field that it cannot read would only show when a user sets it.
func TestEveryFieldCanBeDecoded(t *testing.T) {
	t.Parallel()
	var walk func(path string, of reflect.Type)
	walk = func(path string, of reflect.Type) {
		switch reflect.New(of).Interface().(type) {
		case *string, *bool, **bool, *int, *float64, **float64, *[]string, *map[string]string, *Accept, *[]Control, *[]Parameter, *map[string]Preset:
			return
		case *[]Model, *[]Tool, *[]MCPServer, *[]Registry, *map[string]Service:
			of = of.Elem()
		}
		if of.Kind() != reflect.Struct {
			t.Fatalf("%s: decoder.store has no case for %s", path, of)
		}
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" || name == "-" || !slices.Contains([]string{"", "lower", "upper", "login", "role", "count"}, field.Tag.Get("form")) {
				t.Errorf("%s.%s has no name, or an unknown form", path, field.Name)
			}
			walk(path+"."+name, field.Type)
		}
	}
	walk("config", reflect.TypeFor[Config]())
}
