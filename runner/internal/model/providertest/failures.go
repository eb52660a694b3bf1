package providertest

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// Failure is a way to fail. Each provider has its own form of it, or none.
type Failure string

// InStream is an overload inside a 200. TooLarge is a request over the whole allowance of a minute.
const (
	RateLimit Failure = "rate limit"
	DailyCap  Failure = "daily cap"
	NoCredit  Failure = "no credit"
	Overload  Failure = "overload"
	InStream  Failure = "error inside a 200"
	Overflow  Failure = "overflow"
	TooLarge  Failure = "too large"
	BadKey    Failure = "bad key"
	// Misaligned is OpenAI's monitor stopping a conversation, before its stream or within it.
	Misaligned         Failure = "misaligned"
	MisalignedInStream Failure = "misaligned, inside a 200"
)

// Has reports whether the provider fails in this way.
func Has(provider string, failure Failure) bool {
	_, has := failures(provider, Request{}, 0)[failure]
	return has
}

type refusal struct {
	status           int
	body, retryAfter string
}

func (r refusal) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	if r.retryAfter != "" {
		w.Header().Set("Retry-After", r.retryAfter)
	}
	w.WriteHeader(cmp.Or(r.status, http.StatusInternalServerError))
	_, _ = io.WriteString(w, r.body)
}

func (r refusal) after(wait time.Duration) refusal {
	r.retryAfter = strconv.Itoa(int(math.Ceil(wait.Seconds())))
	return r
}

// shaped puts an error in the provider's wrapper. More is further fields, each after a comma.
func shaped(provider string, status int, code, message, more string) refusal {
	format := `{"error":{"message":%[3]s,"type":%[2]q,"param":null,"code":%[2]q%[4]s}}`
	switch provider {
	case "anthropic":
		format = `{"type":"error","error":{"type":%[2]q,"message":%[3]s%[4]s}}`
	case "gemini":
		format = `[{"error":{"code":%[1]d,"message":%[3]s,"status":%[2]q%[4]s}}]`
	case "openrouter":
		format = `{"error":{"code":%[1]d,"message":%[3]s%[4]s}}`
	case "mistral":
		format = `{"object":"error","message":%[3]s,"type":%[2]q,"param":null%[4]s}`
	}
	return refusal{status: status, body: fmt.Sprintf(format, status, code, encode(message), more)}
}

func failures(provider string, request Request, wait time.Duration) map[Failure]refusal {
	plain := func(status int, code, message string) refusal { return shaped(provider, status, code, message, "") }
	inStream := func(event string) refusal { return refusal{status: http.StatusOK, body: event} }
	finish := func(reason string) refusal {
		return inStream(`{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`)
	}
	reached := func(window string) refusal {
		return plain(429, "rate_limit_exceeded", fmt.Sprintf("Rate limit reached for model %s on %s. Please try again in %s.", request.Model, window, wait))
	}
	quota := func(id string, delay time.Duration) refusal {
		return shaped(provider, 429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.",
			fmt.Sprintf(`,"details":[{"violations":[{"quotaId":%q}]},{"retryDelay":"%gs"}]`, id, delay.Seconds()))
	}
	tooLarge := fmt.Sprintf("Request too large for model %s on tokens per minute (TPM): Limit %d, Requested %d.",
		request.Model, freeTokens, request.Tokens()+request.maxOutput)
	const misaligned = `{"type":"invalid_request_error","code":"misalignment_policy_violation","message":"This request was blocked.",` +
		`"misalignment":{"detailed_explanation":"The agent deleted data that it was told to keep.","review_target":null}}`
	return map[string]map[Failure]refusal{
		"anthropic": {
			RateLimit: plain(429, "rate_limit_error", "This request would exceed your limit of input tokens per minute.").after(wait),
			NoCredit:  plain(400, "invalid_request_error", "Your credit balance is too low to access the API."),
			Overload:  plain(529, "overloaded_error", "Overloaded"),
			InStream:  plain(200, "overloaded_error", "Overloaded"),
			Overflow:  plain(400, "invalid_request_error", "prompt is too long"),
			BadKey:    plain(401, "authentication_error", "invalid x-api-key"),
		},
		"openai": {
			RateLimit: reached("tokens per min (TPM)").after(wait),
			DailyCap:  reached("requests per day (RPD)").after(wait),
			NoCredit:  plain(429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing details."),
			Overload:  plain(503, "server_is_overloaded", "Please try again later."),
			InStream:  inStream(`{"code":"server_error","message":"An error occurred."}`),
			Overflow:  plain(400, "context_length_exceeded", "Your input exceeds the context window of this model."),
			BadKey:    plain(401, "invalid_api_key", "Incorrect API key provided: "+request.Key),

			Misaligned:         refusal{status: 403, body: `{"error":` + misaligned + `}`},
			MisalignedInStream: inStream(misaligned),
		},
		"gemini": {
			RateLimit: quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier", wait),
			DailyCap:  quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier", time.Second),
			NoCredit:  plain(402, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."),
			Overload:  plain(503, "UNAVAILABLE", "The model is in high demand."),
			InStream:  inStream(`{"choices":[]}`),
			Overflow:  plain(400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed."),
			BadKey:    shaped(provider, 400, "INVALID_ARGUMENT", "API key expired.", `,"details":[{"reason":"API_KEY_INVALID"}]`),
		},
		"openrouter": {
			RateLimit: shaped(provider, 429, "", "Provider returned error", `,"metadata":{"raw":"The model is temporarily rate-limited upstream."}`),
			DailyCap: shaped(provider, 429, "", "Rate limit exceeded: free-models-per-day",
				fmt.Sprintf(`,"metadata":{"headers":{"X-RateLimit-Reset":"%d"}}`, time.Now().Add(wait).UnixMilli())),
			NoCredit: plain(402, "", "Insufficient credits"),
			Overload: plain(502, "", "Provider returned error"),
			InStream: inStream(`{"error":{"code":502,"message":"Provider disconnected"},"choices":[{"delta":{},"finish_reason":"error"}]}`),
			Overflow: plain(400, "", "This endpoint's maximum context length is exceeded."),
			BadKey:   plain(401, "", "User not found."),
		},
		"groq": {
			RateLimit: reached("tokens per minute (TPM)"),
			DailyCap:  reached("tokens per day (TPD)").after(wait),
			Overload:  plain(498, "capacity_exceeded", "The tier is at capacity."),
			InStream:  inStream(`{"choices":[],"x_groq":{"error":"over_capacity"}}`),
			Overflow:  plain(400, "invalid_request_error", "Please reduce the length of the messages or completion."),
			TooLarge:  plain(413, "rate_limit_exceeded", tooLarge),
			BadKey:    plain(401, "invalid_api_key", "Invalid API Key"),
		},
		"mistral": {
			RateLimit: shaped(provider, 429, "rate_limited", "Rate limit exceeded", `,"code":"1300"`),
			NoCredit:  plain(402, "payment_required", "Payment required"),
			Overload:  shaped(provider, 429, "service_tier_capacity_exceeded", "Service tier capacity exceeded for this model.", `,"code":"3505"`),
			InStream:  finish("error"),
			Overflow:  plain(400, "invalid_request_invalid_args", "Prompt is too large for model with this maximum length"),
			BadKey:    refusal{status: 401, body: `{"detail":"Unauthorized"}`},
		},
		"deepseek": {
			RateLimit: plain(429, "unknown_error", "Too many requests"),
			NoCredit:  plain(402, "invalid_request_error", "Insufficient Balance"),
			Overload:  plain(503, "service_unavailable_error", "Service is too busy."),
			InStream:  finish("insufficient_system_resource"),
			Overflow:  plain(400, "invalid_request_error", "This model's maximum context length is exceeded."),
			BadKey:    plain(401, "authentication_error", "Authentication Fails"),
		},
		"ollama": {Overload: plain(503, "api_error", "server busy, please try again")},
	}[provider]
}

const (
	freeTokens = 8000
	// restOfMinute is all that a client has to wait, in real time, for the simulated minute to end.
	restOfMinute = 100 * time.Millisecond
)

// FreeTier holds a script to Groq's 8,000 tokens a minute. The minute is simulated: it ends only once a client has been
// told to wait and has done so, however slow the machine is.
func FreeTier(script func(Request) Answer) func(Request) Answer {
	var mu sync.Mutex
	var used int
	var ends time.Time
	return func(request Request) Answer {
		mu.Lock()
		defer mu.Unlock()
		if !ends.IsZero() && time.Now().After(ends) {
			used, ends = 0, time.Time{}
		}
		switch wanted := request.Tokens() + request.maxOutput; {
		case wanted > freeTokens:
			return Answer{Failure: TooLarge}
		case used+wanted > freeTokens:
			ends = time.Now().Add(restOfMinute)
			return Answer{Failure: RateLimit, Wait: restOfMinute}
		}
		answer := script(request)
		used += request.Tokens() + len(encode(answer.Turn))/4
		return answer
	}
}
