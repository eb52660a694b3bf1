package model

import (
	"bytes"
	"encoding/json"
	"net/http"
)

// Protocol names a wire, by the path of its endpoint.
type Protocol string

// The wires.
const (
	Messages  Protocol = "/messages"
	Responses Protocol = "/responses"
	Chat      Protocol = "/chat/completions"
)

// wire is one protocol.
type wire interface {
	protocol() Protocol
	authorize(header http.Header, key string)
	// encode gets a request whose messages have been through client.history.
	encode(p *provider, model string, request Request) ([]byte, error)
	newReader() reader
}

// reader gathers one reply, from a stream's events or from a whole JSON body.
type reader interface {
	event(data []byte) (last bool, err error)
	whole(data []byte) error
	// reply fails unless the provider said that the message had ended. It leaves Origin.Model to the caller.
	reply() (Reply, error)
	// used is what the provider has stated so far, and the bytes that the model has written, also after a failure.
	used() (usage Usage, written int)
}

// bearer is how the two OpenAI wires carry a key.
type bearer struct{}

func (bearer) authorize(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// cacheControl asks Anthropic to cache the prompt up to its last block.
type cacheControl struct {
	Type string `json:"type"`
}

func ephemeral() *cacheControl { return &cacheControl{Type: "ephemeral"} }

// present reports whether a JSON field was there, and not null.
func present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// marshal leaves <, > and & alone: source code is full of them, and each escape takes six bytes.
func marshal[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(buffer.Bytes()), err
}
