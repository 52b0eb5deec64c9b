package gateway

import (
	"fmt"
	"slices"
	"strings"
)

const maxNameLength = 48 // clients add a prefix, and most models take 64 characters

// reservedNames are proofmark's own MCP tools. So is any name that starts with reservedPrefix.
var reservedNames = []string{"check", "diff", "fix", "evidence", "request_tool", "list_tools", "call_tool"}

const reservedPrefix = "lean_"

// CheckName refuses what could not name both a folder and an MCP tool.
func CheckName(name string) error {
	isOdd := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
	}
	switch {
	case name == "" || len(name) > maxNameLength || strings.ContainsFunc(name, isOdd) || name[0] == '-':
		return fmt.Errorf("%.60q is not a name for a tool; use up to %d ASCII letters, digits, _ and -", name, maxNameLength)
	case slices.Contains(reservedNames, name) || strings.HasPrefix(name, reservedPrefix):
		return fmt.Errorf("%s is kept for a tool of proofmark's own; give another name", name)
	default:
		return nil
	}
}
