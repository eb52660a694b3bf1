package config

import (
	"strings"
	"testing"
)

func TestAPresetsKeysLieOverTheBuiltInOnes(t *testing.T) {
	c, err := Parse("c.yml", []byte("preset: Strict\r\npresets: {strict: {reviewers: {easy: 0}, models: {review: OpenAI/M}}}"))
	want := builtinPreset("strict")
	want.Reviewers.Easy, want.Models.Review = 0, "openai/M"
	if got := (Config{}).Over(c).Stages(); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAPresetNeverRaisesABudgetThatIsSet(t *testing.T) {
	for text, want := range map[string][2]float64{
		"": {5, 50}, "preset: cheap": {1, 50}, "preset: strict": {15, 50},
		"preset: strict\nbudget: {task_usd: 2}": {2, 20}, "preset: strict\nbudget: {daily_usd: 3}": {3, 3},
	} {
		c, err := Parse("c.yml", []byte(text))
		if caps := c.Caps(); err != nil || [2]float64{caps.TaskUSD, caps.DailyUSD} != want {
			t.Errorf("%q gives %+v, %v", text, caps, err)
		}
	}
}

func TestMistakesInPresets(t *testing.T) {
	for text, want := range map[string]string{
		"preset: thorogh":                              `c.yml:1:9: preset: unknown preset "thorogh"; did you mean "thorough"?`,
		"presets: {strct: {}}":                         `did you mean "strict"?`,
		"presets: {cheap: {models: {plan: smal}}}":     `did you mean "small"?`,
		"presets: {cheap: {repairs: 11}}":              "up to 10",
		"presets: {strict: {plan: false}}":             "makes none",
		"presets: {strict: {approve_above_risk: mid}}": "low, medium, high",
	} {
		if _, err := Parse("c.yml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
