package config

import (
	"encoding/json"
	"strings"
)

// Accept is the check: one command with no name, or several with names, in the order in which they run. It is nil when not set.
type Accept []Command

// Command is one part of the check.
type Command struct {
	Name string `json:"name"`
	Run  string `json:"run"`
}

// AcceptOne is the check that a single command makes, or none if that is blank.
func AcceptOne(command string) Accept {
	if command = strings.TrimSpace(command); command == "" {
		return nil
	}
	return Accept{{Run: command}}
}

// String is a script that succeeds when every command does.
func (a Accept) String() string {
	if len(a) == 1 {
		return a[0].Run
	}
	var parts []string
	for _, command := range a {
		end := " )"
		if strings.ContainsAny(command.Run, "\n#") { // a comment or a here-document would swallow the bracket
			end = "\n)"
		}
		parts = append(parts, "( "+command.Run+end)
	}
	return strings.Join(parts, " && ")
}

// MarshalJSON stores a single command with no name as its text.
func (a Accept) MarshalJSON() ([]byte, error) {
	if len(a) == 1 && a[0].Name == "" {
		return json.Marshal(a[0].Run)
	}
	return json.Marshal([]Command(a))
}

// UnmarshalJSON reads both forms.
func (a *Accept) UnmarshalJSON(data []byte) error {
	var command string
	if json.Unmarshal(data, &command) != nil {
		return json.Unmarshal(data, (*[]Command)(a))
	}
	*a = AcceptOne(command)
	return nil
}
