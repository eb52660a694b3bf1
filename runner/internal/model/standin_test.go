package model

import "testing"

func TestAGatewaysModelIsKnownByItsName(t *testing.T) {
	for name, input := range map[string]float64{
		"claude-sonnet-5-6": 2, "Anthropic/Claude-Opus-5.6": 4, "us.anthropic.claude-sonnet-5-6": 2, "azure/gpt-6.2-sol": 2, "claude-next": 15,
		"openai/gpt-oss-120b": 0, "qwen3-coder": 0, "qwen3-claude-distill": 0, "olmo2": 0,
	} {
		var d Deployment
		if d.priceAsGateway(name); d.Price.Input != input || (d.Basis == Estimated) != (input > 0) {
			t.Errorf("%s counts as %q at %+v", name, d.Basis, d.Price)
		}
	}
}
