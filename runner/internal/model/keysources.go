package model

import (
	"regexp"
	"strings"
)

// KeySource is a provider that takes a key.
type KeySource struct {
	Provider, Variable string
	// Page is where to get a key, and DefaultModel is PROVIDER/NAME. A server of one's own has neither.
	Page, DefaultModel string
}

var keyPages = map[string]string{
	"anthropic":  "https://console.anthropic.com/settings/keys",
	"openai":     "https://platform.openai.com/api-keys",
	"gemini":     "https://aistudio.google.com/app/apikey",
	"openrouter": "https://openrouter.ai/keys",
	"groq":       "https://console.groq.com/keys",
	"mistral":    "https://console.mistral.ai/api-keys",
	"deepseek":   "https://platform.deepseek.com/api_keys",
}

// KeySources lists them in the order of the default pool.
func KeySources() (all []KeySource) {
	for _, p := range providers {
		source := KeySource{Provider: p.name, Variable: p.keyVariable, Page: keyPages[p.name]}
		if p.defaultModel != "" {
			source.DefaultModel = p.name + "/" + p.defaultModel
		}
		if p.keyVariable != "" {
			all = append(all, source)
		}
	}
	return all
}

// KeySourceNamed takes a provider, or a variable that Env.Credentials would read, in any letter case.
func KeySourceNamed(name string) (source KeySource, found bool) {
	name = strings.ToUpper(trim(name))
	alone := Env{Names: []string{name}, Get: func(variable string) string { return map[string]string{name: "set"}[variable] }}
	credentials := alone.Credentials()
	for _, source := range KeySources() {
		if strings.EqualFold(source.Provider, name) {
			return source, true
		}
		if len(credentials) == 1 && credentials[0].Provider == source.Provider && regexp.MustCompile(`^\w{1,50}$`).MatchString(name) {
			source.Variable = name
			return source, true
		}
	}
	return KeySource{}, false
}
