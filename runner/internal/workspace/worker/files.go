package worker

import (
	"context"
	"fmt"

	"github.com/surehand-dev/surehand/runner/internal/workspace/files"
	"github.com/surehand-dev/surehand/runner/text"
)

// FileCall is a call of read, write, edit, grep or glob, with the arguments that the model gave.
type FileCall struct {
	Tool    string `json:"tool"`
	Path    string `json:"path,omitempty"`
	Offset  int    `json:"offset,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	Content string `json:"content,omitempty"`
	Old     string `json:"old,omitempty"`
	New     string `json:"new,omitempty"`
	All     bool   `json:"all,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	// Hidden is the gate's to set: patterns of files that grep and glob leave out.
	Hidden []string `json:"hidden,omitempty"`
}

// FileReply is the text for the model.
type FileReply struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
}

// File runs one of the file tools.
func (c *Client) File(ctx context.Context, call FileCall) (FileReply, error) {
	reply, err := callFile.invoke(ctx, c, call, callTime, maxToolReply)
	reply.Text = text.Printable(reply.Text)
	return reply, err
}

func (s *server) file(_ context.Context, call FileCall) (FileReply, error) {
	words, err := s.runFileCall(call)
	if err != nil {
		return FileReply{Text: text.Printable(fmt.Sprintf("%.5000s", err)), Failed: true}, nil
	}
	return FileReply{Text: words}, nil
}

func (s *server) runFileCall(call FileCall) (string, error) {
	path := files.Within(s.repo.Dir, call.Path)
	switch call.Tool {
	case "read":
		return files.Read(path, call.Offset, call.Limit)
	case "grep":
		return s.repo.Search.Grep(call.Pattern, call.Path, call.Hidden...)
	case "glob":
		return s.repo.Search.Glob(call.Pattern, call.Hidden...)
	}
	content, err := call.Written(path)
	if err != nil {
		return "", err
	}
	return "Saved.", files.Write(path, content)
}

// Written is the content that a write or an edit would leave at path.
func (c FileCall) Written(path string) ([]byte, error) {
	if c.Tool == "write" {
		return []byte(c.Content), nil
	}
	return files.Edited(path, c.Old, c.New, c.All)
}
