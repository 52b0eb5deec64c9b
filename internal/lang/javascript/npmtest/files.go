package npmtest

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang/javascript/impact"
	"proofmark/internal/lang/reach"
)

const manifestName = "package.json"

var (
	testName     = regexp.MustCompile(`^(test|tests|test[-_.].+|.+[-_.]test|.+\.spec|.+\.test-d)\.\w+$`)
	settingsName = regexp.MustCompile(`^((jest|vitest|ava)\.(config|setup|workspace)\..*|\.mocharc(\..*)?|\.taprc|setupTests\.\w+)$`)
	testFolders  = []string{"test", "tests", "spec", "__tests__", "__mocks__", "__snapshots__"}
	// runnerFields are those of a manifest that say how tests run.
	runnerFields = []string{"scripts", "jest", "mocha", "ava", "tap"}
)

// IsTestFile reports whether a file holds JavaScript tests, their settings, or code that is there for their sake.
func IsTestFile(file string) bool {
	return isModule(file) || settingsName.MatchString(path.Base(file))
}

func isModule(file string) bool {
	return impact.IsSource(file) && (testName.MatchString(path.Base(file)) || inTestFolder(file))
}

func inTestFolder(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return slices.Contains(testFolders, folder) })
}

// manifest is a package.json. One that cannot be read is empty.
type manifest map[string]any

func manifestIn(tree, folder string) manifest {
	text, _ := reach.Read(tree, path.Join(folder, manifestName))
	return parseManifest(text)
}

func parseManifest(text string) (m manifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &m)
	return m
}

func (m manifest) script(name string) string {
	scripts, _ := m["scripts"].(map[string]any)
	script, _ := scripts[name].(string)
	if strings.Contains(script, "no test specified") { // as `npm init` leaves it
		return ""
	}
	return script
}

// command is the test script with all the others that it names, and those that npm runs around them.
func (m manifest) command() string {
	var parts []string
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if script := m.script(name); script != "" && !seen[name] {
			seen[name] = true
			add("pre" + name)
			parts = append(parts, script)
			for word := range strings.FieldsSeq(script) {
				if startsOthers.MatchString(script) {
					add(strings.Trim(word, `"';&`))
				}
			}
			add("post" + name)
		}
	}
	add("test")
	return strings.Join(parts, "; ")
}

var startsOthers = regexp.MustCompile(`\b(npm|yarn|pnpm|run-[sp]|npm-run-all|concurrently)\b|--run\b`)

func (*suite) IsModule(file string) bool { return isModule(file) }

func (*suite) IsSupport(file string) bool {
	return inTestFolder(file) && !isModule(file) && path.Ext(file) != ".py" && path.Ext(file) != ".go" || strings.Contains(file, "__mocks__/")
}

func (*suite) Command(tree, file string) string {
	if path.Base(file) != manifestName {
		return ""
	}
	return manifestIn(tree, path.Dir(file)).command()
}

func (*suite) Settings(tree, file string) string {
	if text, exists := reach.Read(tree, file); exists && settingsName.MatchString(path.Base(file)) {
		return "\n" + text
	}
	m := manifestIn(tree, path.Dir(file))
	if path.Base(file) != manifestName || m.command() == "" {
		return ""
	}
	settings := []any{m.command()}
	for _, field := range runnerFields[1:] {
		settings = append(settings, m[field])
	}
	return fmt.Sprintln(settings...)
}

// withRunnerOf returns a manifest that runs tests as an older one did, since the rest of it belongs to the code.
func withRunnerOf(old []byte, current manifest) []byte {
	if current == nil {
		return old
	}
	earlier := parseManifest(string(old))
	for _, field := range runnerFields {
		if current[field] = earlier[field]; current[field] == nil {
			delete(current, field)
		}
	}
	merged, _ := json.Marshal(current) // it came from JSON
	return merged
}
