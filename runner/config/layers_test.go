package config

import (
	"math"
	"reflect"
	"testing"
)

func TestOver(t *testing.T) {
	lower := Config{Image: "host", Setup: []string{"make"}, Accept: AcceptOne("old"), Budget: Budget{TaskUSD: 1, Steps: 9}, Env: map[string]string{"A": "1", "B": "1"}}
	upper := Config{Setup: []string{}, Accept: AcceptOne("new"), Budget: Budget{TaskUSD: 2}, Env: map[string]string{"B": "2"}}
	github := GitHub{Trigger: "/surehand", Role: "write", BranchPrefix: "surehand/"}
	want := Config{GitHub: github, Image: "host", Setup: []string{}, Accept: AcceptOne("new"), Budget: Budget{TaskUSD: 2, Minutes: 45, Steps: 9, Legs: 5}, Env: map[string]string{"A": "1", "B": "2"}}
	if got := upper.Over(lower).WithDefaults(); !reflect.DeepEqual(got, want) || lower.Env["B"] != "1" {
		t.Errorf("got %+v, and lower is %+v", got, lower)
	}
	if got := (Config{}).WithDefaults(); !reflect.DeepEqual(got, Config{GitHub: github, Budget: Budget{Minutes: 45, Steps: 200, Legs: 5}}) {
		t.Errorf("defaults: %+v", got)
	}
}

func TestModelsAcrossLayers(t *testing.T) {
	const old, fresh = "https://old.example.com", "https://new.example.com"
	file := []Model{{Model: "compat/a", BaseURL: old, Context: 8000}, {Model: "openai/b"}}
	for _, c := range []struct {
		model, url  string
		lower, want []Model
	}{
		{"", "", file, file},
		{"", fresh, file, []Model{{Model: "compat/a", BaseURL: fresh, Context: 8000}, {Model: "openai/b"}}},
		{"", fresh, nil, []Model{{BaseURL: fresh}}},
		{" compat/a\n", "", file, file[:1]},
		{"compat/a", fresh, file, []Model{{Model: "compat/a", BaseURL: fresh}}},
		{"anthropic/c", "", file, []Model{{Model: "anthropic/c"}}},
		{"compat/c", "", []Model{{BaseURL: old}}, []Model{{Model: "compat/c", BaseURL: old}}},
	} {
		env := map[string]string{"SUREHAND_MODEL": c.model, "SUREHAND_BASE_URL": c.url}
		got := FromEnv(func(name string) string { return env[name] }).Over(Config{Models: c.lower})
		if !reflect.DeepEqual(got.Models, c.want) || got.Check() != nil {
			t.Errorf("%v over %v: got %v, %v", env, c.lower, got.Models, got.Check())
		}
	}
}

func TestCheckRefusesMergedSettings(t *testing.T) {
	for _, c := range []Config{
		Config{Budget: Budget{TaskUSD: 9}}.Over(Config{Budget: Budget{DailyUSD: 1}}),
		{Budget: Budget{Minutes: math.NaN()}}, {Image: "--privileged"}, {Models: []Model{{}}}, {Accept: AcceptOne("a\x00")},
		{Models: []Model{{Model: "compat/a", BaseURL: "https://me:key@example.com"}}},
	} {
		if c.Check() == nil {
			t.Errorf("%+v passed", c)
		}
	}
}
