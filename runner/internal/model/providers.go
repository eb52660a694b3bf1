package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/surehand-dev/surehand/runner/config"
	"github.com/surehand-dev/surehand/runner/internal/model/prices"
)

// provider is a service and its departures from the plain form of its wire.
type provider struct {
	name, baseURL, keyVariable, defaultModel string
	wire                                     wire
	// sdkVariable moves the provider in its official SDK, which adds sdkPath to that address.
	sdkVariable, sdkPath string
	// window errs low, since it stands for all of the provider's models that the price table lacks.
	window int
	// maxOutput is left out of the request when zero.
	maxOutput   int
	keyOptional bool

	shortIDs          bool // call ids have exactly nine letters or digits
	noUserAfterTool   bool // an assistant message must come between the two
	noStreamOptions   bool // the field is refused, and usage comes unasked
	needsSignature    bool // the first call of each step carries a thought signature
	needsReasoning    bool // every assistant message carries reasoning_content
	refusesReasoning  bool // no message may carry it
	cutsSilently      bool // a prompt over the window loses its start, with no error
	routesToAnthropic bool // its anthropic/ models cache only when asked
}

// providers is in the order in which a default is chosen.
var providers = []provider{
	{name: "anthropic", baseURL: "https://api.anthropic.com/v1", keyVariable: "ANTHROPIC_API_KEY", sdkVariable: "ANTHROPIC_BASE_URL", sdkPath: "/v1",
		defaultModel: "claude-sonnet-5-6", wire: messagesWire{}, window: 200_000, maxOutput: 32_000},
	{name: "openai", baseURL: "https://api.openai.com/v1", keyVariable: "OPENAI_API_KEY", sdkVariable: "OPENAI_BASE_URL",
		defaultModel: "gpt-6.2-sol", wire: responsesWire{}, window: 200_000, maxOutput: 32_000},
	{name: "gemini", baseURL: "https://generativelanguage.googleapis.com/v1beta/openai", keyVariable: "GEMINI_API_KEY",
		sdkVariable: "GOOGLE_GEMINI_BASE_URL", sdkPath: "/v1beta/openai",
		defaultModel: "gemini-3.8-flash", wire: chatWire{}, window: 200_000, maxOutput: 32_000, needsSignature: true},
	{name: "openrouter", baseURL: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY",
		defaultModel: "anthropic/claude-sonnet-5.6", wire: chatWire{}, window: 128_000, maxOutput: 16_000, routesToAnthropic: true},
	// Groq counts an output limit against the minute's allowance, which a free account could not afford.
	{name: "groq", baseURL: "https://api.groq.com/openai/v1", keyVariable: "GROQ_API_KEY", sdkVariable: "GROQ_BASE_URL", sdkPath: "/openai/v1",
		defaultModel: "openai/gpt-oss-120b", wire: chatWire{}, window: 128_000, refusesReasoning: true},
	{name: "mistral", baseURL: "https://api.mistral.ai/v1", keyVariable: "MISTRAL_API_KEY",
		defaultModel: "mistral-medium-3-5", wire: chatWire{}, window: 128_000, maxOutput: 16_000,
		shortIDs: true, noUserAfterTool: true, noStreamOptions: true, refusesReasoning: true},
	{name: "deepseek", baseURL: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY",
		defaultModel: "deepseek-flash", wire: chatWire{}, window: 200_000, maxOutput: 32_000, needsReasoning: true},
	// Ollama cuts a long prompt without saying so, which makes its smallest default the only safe guess.
	{name: "ollama", baseURL: "http://localhost:11434/v1", keyOptional: true, wire: chatWire{}, window: 4096, cutsSilently: true},
	{name: "compat", keyVariable: "SUREHAND_API_KEY", keyOptional: true, wire: chatWire{}, window: 128_000},
}

// newClient checks an entry without contacting anyone. A model that is only PROVIDER is that provider's default. The
// entry's base URL receives the key, so the caller decides who may set it. An empty variable is the provider's own.
func newClient(entry config.Model, variable string, getenv func(string) string) (*client, error) {
	p, name, err := resolve(entry.Model)
	if err != nil {
		return nil, err
	}
	if name = cmp.Or(name, p.defaultModel); name == "" {
		return nil, fmt.Errorf("%s has no default model: name one, as in %[1]s/NAME", p.name)
	}
	if len(name) > 200 || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, fmt.Errorf("the model name %.60q is not valid: use one line of at most 200 bytes", name)
	}
	var key string
	if variable = cmp.Or(variable, p.keyVariable); variable != "" {
		key = trim(getenv(variable))
	}
	if key == "" && !p.keyOptional {
		return nil, fmt.Errorf("%s/%s needs a key: set %s", p.name, name, variable)
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fmt.Errorf("%s holds a line break or another character that no key has: set it to the key alone", variable)
	}
	endpoint, err := p.endpoint(entry, getenv)
	if err != nil {
		return nil, err
	}
	if entry.Context < 0 {
		return nil, fmt.Errorf("the context size %d is negative: give the model's window in tokens", entry.Context)
	}
	return &client{
		provider: p, model: name, key: key, keyVariable: variable, endpoint: endpoint,
		window: cmp.Or(entry.Context, prices.Lookup(p.name+"/"+name).Context, p.defaultWindow(getenv)),
		stall:  stallLimit, sleep: sleep, refused: map[[sha256.Size]byte]bool{},
	}, nil
}

func resolve(model string) (*provider, string, error) {
	prefix, name, _ := strings.Cut(trim(model), "/")
	for i, p := range providers {
		if strings.EqualFold(p.name, trim(prefix)) {
			return &providers[i], trim(name), nil
		}
	}
	return nil, "", fmt.Errorf("unknown provider %.60q: write the model as PROVIDER/NAME, with one of %s",
		prefix, providerNames())
}

func providerNames() string {
	names := make([]string, len(providers))
	for i, p := range providers {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

func noKeyError() error {
	var variables []string
	for _, p := range providers {
		if p.defaultModel != "" {
			variables = append(variables, p.keyVariable)
		}
	}
	return fmt.Errorf("no model key is set: set one of %s, or name a model as ollama/NAME, or as compat/NAME with a base URL",
		strings.Join(variables, ", "))
}

func (p *provider) defaultWindow(getenv func(string) string) int {
	if p.name == "ollama" {
		if tokens, err := strconv.Atoi(trim(getenv("OLLAMA_CONTEXT_LENGTH"))); err == nil && tokens > 0 {
			return tokens
		}
	}
	return p.window
}

// trim removes what pasting adds: white space and a byte order mark.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
}
