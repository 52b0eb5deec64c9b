package gate

import (
	"fmt"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"proofmark/internal/lang/testrun"
)

var settingsFiles = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}

// changesSettings leaves out edits to the rest of a shared file, such as a new version number, which tests may read.
func (g *Gate) changesSettings(file string) bool {
	return g.suite.Settings(g.request.Old, file) != g.suite.Settings(g.request.New, file)
}

// doubtCommands refuses an edit to how the tests are started.
func (c *comparison) doubtCommands() {
	g := c.gate
	for _, file := range g.request.Changed {
		if was, now := g.suite.Command(g.request.Old, file), g.suite.Command(g.request.New, file); was != "" && was != now {
			c.weakened(testrun.Outcome{File: file}, fmt.Sprintf("ran the tests with `%s`, and the change edits that", was))
		}
	}
}

// pytestSettings returns what a file holds for pytest, in a form to compare; nothing if it has no say.
func pytestSettings(tree, file string) string {
	content, exists := readIn(tree, file)
	switch name := path.Base(file); {
	case !exists:
		return ""
	case strings.Contains(name, "pytest"):
		return "\n" + string(content) // even an empty one takes the place of the others
	case name != "pyproject.toml":
		return pytestSections(string(content))
	}
	var document map[string]any
	if toml.Unmarshal(content, &document) != nil {
		return string(content)
	}
	if tools, _ := document["tool"].(map[string]any); tools["pytest"] != nil {
		return fmt.Sprintf("%#v", tools["pytest"])
	}
	return ""
}

// pytestSections returns the lines of an INI file's sections for pytest and its plugins, without comments.
func pytestSections(text string) string {
	var kept strings.Builder
	inside := false
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if strings.HasPrefix(line, "[") {
			inside = strings.Contains(line, "pytest")
		}
		if trimmed := strings.TrimSpace(line); inside && trimmed != "" && trimmed[0] != '#' && trimmed[0] != ';' {
			kept.WriteString(strings.TrimRight(line, " \t\r\n") + "\n")
		}
	}
	return kept.String()
}
