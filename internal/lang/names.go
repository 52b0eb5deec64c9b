package lang

import (
	"slices"
	"strings"
)

// Folded is what the spellings of a name in different languages share: it has no case and no underscores.
func Folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Namesakes returns those of some names that stand for another: itself if it is there, or else all that fold alike.
// More than one is ambiguous.
func Namesakes(name string, names []string) []string {
	if slices.Contains(names, name) {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(names), func(each string) bool { return Folded(each) != Folded(name) })
}
