package model

import (
	"errors"
	"strings"
	"testing"
)

func TestReasoningGoesAndCodeStays(t *testing.T) {
	fenced := strings.NewReplacer("FENCE", "```").Replace
	answers := []string{
		"x = 1\n",
		"    return 1\n",
		"FENCEpython\nT = '''\n<think>\n</think>\n'''\nFENCE\n",
		"FENCE`md\nFENCE\n</think>\nFENCE\nFENCE`\n",
		"a.py\n<<<<<<< SEARCH\n</think>\n=======\n<think>\n>>>>>>> REPLACE\n",
		"text.split(\"</think>\")\nre.sub(r'<think>.*</think>', '', text)  # no </think>\n",
		"def f():\n    \"\"\"Drop\n    </think> tags.\n    \"\"\"\n",
		"It drops `<think>` and `</think>`.\n",
		"It drops the <think> tag.\n",
	}
	for _, thought := range []string{
		"", "\n\n",
		"<think>plan</think>\n",
		" <think>\nFENCEpython\ndraft, with its fence left open\n</think>\n\n",
		"<think>split at \"</think>\", then\n</think>\n",
		"<think>one</think>\n<think>two</think>\n",
		"Let's see, it's easy.</think>\n",
		"unopened\nFENCE\ndraft\nFENCE\n</think>\n",
	} {
		for _, answer := range answers {
			if got, err := answerIn(fenced(thought+answer), strings.Clone); err != nil || got != fenced(answer) {
				t.Errorf("%q gave %q, %v", thought+answer, got, err)
			}
		}
	}
}

func TestThoughtsElsewhere(t *testing.T) {
	if got := withoutReasoning("Sure.\n<think>draft</think> x = 1"); got != "Sure.\nx = 1" {
		t.Errorf("got %q", got)
	}
	if _, err := answerIn("<think>\n```\ndraft\n```\n", strings.Clone); !errors.Is(err, ErrEmpty) {
		t.Errorf("an unfinished thought gave %v", err)
	}
}
