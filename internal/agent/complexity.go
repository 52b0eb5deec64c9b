package agent

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// hardTopics are the beginnings of words and phrases that go with tasks which small models get wrong.
var hardTopics = []string{
	"pars", "grammar", "interpreter", "compiler", "tokeni", "regex", "regular expression", "graph", "tree", "dynamic programming",
	"backtrack", "shortest", "optimal", "minimum number", "schedul", "concurren", "thread", "async", "unicode", "time zone", "timezone",
	"protocol", "state machine", "matri", "numerically", "precision", "interval", "cache", "evict", "refactor", "migrat",
}

// complexity scores what is known before any code is written. It only chooses the first tier; a low guess costs one attempt.
func (r *run) complexity(context []shown) verdict.Complexity {
	complexity := verdict.Complexity{Reasons: []string{}}
	add := func(points, most int, format string, args ...any) {
		if points = min(points, most); points > 0 {
			complexity.Score += points
			complexity.Reasons = append(complexity.Reasons, fmt.Sprintf("+%d for ", points)+fmt.Sprintf(format, args...))
		}
	}
	words := wordsOf(strings.ToLower(r.Task))
	add(len(words)/10, 20, "a task of %d words", len(words))
	text := " " + strings.Join(words, " ")
	topics := slices.DeleteFunc(slices.Clone(hardTopics), func(topic string) bool { return !strings.Contains(text, " "+topic) })
	add(12*len(topics), 36, "words that mark hard work (%s)", strings.Join(topics, ", "))

	functions, laws, lines := 0, 0, 0
	for _, spec := range r.specs {
		functions, laws = functions+len(spec.Functions), laws+spec.Laws
	}
	for _, file := range context {
		lines += strings.Count(file.Text, "\n")
	}
	add(7*(functions-1), 28, "%d functions", functions)
	add(5*laws, 15, "the spec's laws")
	add(15*(len(r.specs)-1), 30, "%d files to write", len(r.specs))
	add(lines/20, 25, "%d lines of code to read", lines)
	complexity.Score = min(complexity.Score, 100)
	return complexity
}
