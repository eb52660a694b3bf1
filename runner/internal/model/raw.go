package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// SubscriptionVariable holds a token that only Claude Code's own requests may use.
const SubscriptionVariable = "CLAUDE_CODE_OAUTH_TOKEN"

// Raw is a request that another program wrote, in the deployment's protocol.
type Raw struct {
	// fields is a map because the request goes on with all that we do not know of it.
	fields map[string]json.RawMessage
	header http.Header
	// Size is that of the body in bytes.
	Size int
}

// offeredTool is as much of a tool, or of an input item that holds some, as shows who would run it.
type offeredTool struct {
	Type  string
	Tools []offeredTool
}

// ParseRaw refuses a request that would have the provider act for it, since that would bypass the gates.
func ParseRaw(body []byte, header http.Header) (*Raw, error) {
	raw := &Raw{header: http.Header{}, Size: len(body)}
	if json.Unmarshal(body, &raw.fields) != nil || raw.fields == nil {
		return nil, errors.New("the request is not a JSON object")
	}
	var tools, items []offeredTool
	if present(raw.fields["tools"]) && json.Unmarshal(raw.fields["tools"], &tools) != nil {
		return nil, errors.New("the request's tools are not a list")
	}
	_ = json.Unmarshal(raw.fields["input"], &items) // it may be plain text
	for _, item := range items {
		tools = append(tools, item.Tools...)
	}
	if kind := hosted(tools); kind != "" {
		return nil, fmt.Errorf("the provider itself would run the tool %.60q, which Surehand does not allow", kind)
	}
	// These reach other servers, or change the price.
	for _, name := range []string{"mcp_servers", "container", "web_search_options", "plugins", "service_tier", "speed", "models", "n", "background"} {
		delete(raw.fields, name)
	}
	for name, values := range header {
		if slices.Contains([]string{"User-Agent", "X-App", "Originator", "Session-Id", "Anthropic-Beta", "Anthropic-Version"}, name) ||
			strings.HasPrefix(name, "X-Codex-") || strings.HasPrefix(name, "X-Openai-Internal-") || strings.HasPrefix(name, "X-Claude-Code-") {
			raw.header[name] = values
		}
	}
	return raw, nil
}

func hosted(tools []offeredTool) (kind string) {
	for _, tool := range tools {
		if !slices.Contains([]string{"", "function", "custom", "namespace"}, tool.Type) {
			return tool.Type
		}
		kind = cmp.Or(kind, hosted(tool.Tools))
	}
	return kind
}

// encode limits the request to the model and the longest reply that the budget was checked for.
func (r *Raw) encode(p *provider, model string, maxOutput int) ([]byte, error) {
	r.fields["model"] = PlainJSON(model)
	name := "max_tokens"
	if p.protocol == Responses {
		name = "max_output_tokens"
	} else if r.fields["max_completion_tokens"] != nil {
		name = "max_completion_tokens"
		delete(r.fields, "max_tokens") // a server may go by either
	}
	asked, _ := strconv.Atoi(string(r.fields[name]))
	if limit := cmp.Or(maxOutput, p.MaxOutput, usualOutput); asked <= 0 || asked > limit {
		r.fields[name] = strconv.AppendInt(nil, int64(limit), 10)
	}
	return marshal(r.fields)
}

// addHeaders keeps the program's own, which say what it is and which features it speaks.
func (r *Raw) addHeaders(header http.Header, key string, subscription bool) {
	maps.Copy(header, r.header)
	if subscription {
		header.Del("X-Api-Key")
		header.Set("Authorization", "Bearer "+key)
	} else if betas := header.Get("Anthropic-Beta"); betas != "" {
		header.Set("Anthropic-Beta", strings.Join(slices.DeleteFunc(strings.Split(betas, ","), func(beta string) bool {
			return strings.HasPrefix(beta, "oauth-")
		}), ","))
	}
}
