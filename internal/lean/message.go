package lean

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Message is something that Lean said. Lines and columns count from 1.
type Message struct {
	File         string
	Line, Column int
	EndLine      int
	Severity     string // "error", "warning" or "information"
	Text         string
}

// IsError reports whether the message fails a build.
func (m Message) IsError() bool { return m.Severity == "error" }

func (m Message) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, m.Text)
}

// ParseMessages reads what `lean --json` prints, and skips all else.
func ParseMessages(output string) (messages []Message) {
	for line := range strings.Lines(output) {
		var m struct {
			FileName, Severity, Data string
			Pos, EndPos              struct{ Line, Column int }
		}
		if json.Unmarshal([]byte(line), &m) == nil && m.Severity != "" {
			first := max(m.Pos.Line, 1)
			messages = append(messages, Message{m.FileName, first, max(m.Pos.Column, 0) + 1, max(m.EndPos.Line, first), m.Severity, strings.TrimSpace(m.Data)})
		}
	}
	return messages
}
