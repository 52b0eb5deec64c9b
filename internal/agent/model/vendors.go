package model

import (
	"net/url"
	"strings"

	"proofmark/internal/agent/model/secret"
)

const (
	nebiusURL = "https://api.tokenfactory.nebius.com/v1"

	nano      = "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B"
	lightning = "nvidia/Nemotron-3_5-Lightning"
	super     = "nvidia/nemotron-3-super-120b-a12b"
	ultra     = "nvidia/Nemotron-3-Ultra-550b-a55b"
)

// vendor is what is known of a hosted service. The zero value is any other endpoint.
type vendor struct {
	key        string // the variable whose value only this vendor may see
	ids        []string
	maxTokens  int
	tokenField string
	listQuery  string // makes the list of models show prices
}

// vendorOf knows a vendor only over HTTPS, so that its key is never sent in the clear.
func vendorOf(base *url.URL) vendor {
	host := strings.ToLower(base.Hostname())
	under := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	const roomToReason = 2 * defaultMaxTokens // reasoning counts towards the limit
	switch {
	case base.Scheme != "https":
		return vendor{}
	case strings.HasPrefix(host, "api.tokenfactory.") && under("nebius.com"): // with or without a region
		return vendor{key: secret.Nebius, ids: []string{nano, super, ultra}, maxTokens: roomToReason, listQuery: "?verbose=true"}
	case under("api.openai.com"):
		return vendor{key: secret.OpenAI, maxTokens: roomToReason, tokenField: newTokenField}
	case under("openrouter.ai"):
		return vendor{key: secret.OpenRouter, maxTokens: roomToReason}
	default:
		return vendor{}
	}
}

// defaultPrice is Nebius Token Factory's, or nil.
func defaultPrice(id string) *Price {
	for known, price := range map[string]Price{nano: {0.06, 0.24}, lightning: {0.06, 0.24}, super: {0.30, 0.90}, ultra: {1, 3}} {
		if strings.EqualFold(id, known) {
			return &price
		}
	}
	return nil
}
