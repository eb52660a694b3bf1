package modeltest

import (
	"slices"
	"strings"
)

// stockWord ends a script that is about something else than how the agent ends.
const stockWord = "Done."

// StandsBy answers the reminder that follows a script's "Done.", as a model would that is content with its work: where
// nothing has changed, it says that no change is needed. The script sees nothing of that exchange, and the server's
// Requests have all of it. After any other last word, the reminder is the script's to answer.
func StandsBy(script func(Request) Turn) func(Request) Turn {
	return func(request Request) Turn {
		var seen []Message
		for i := 0; i < len(request.Messages); i++ {
			message := request.Messages[i]
			reminded := i > 0 && request.Messages[i-1].Role == "assistant" && request.Messages[i-1].Text == stockWord &&
				strings.HasPrefix(message.Text, "One reminder:")
			switch {
			case !reminded:
				seen = append(seen, message)
			case i+1 < len(request.Messages):
				i += 1 + len(request.Messages[i+1].Calls)
			case strings.Contains(message.Text, "no_change") && slices.Contains(request.Tools, "finish"):
				return Finish("no_change", "", stockWord)
			default:
				return Say(stockWord)
			}
		}
		request.Messages = seen
		return script(request)
	}
}
