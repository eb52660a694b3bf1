package providertest

import (
	"sync"
	"time"
)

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
