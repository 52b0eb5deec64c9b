//go:build unix

package python

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"proofmark/internal/core/value"
	"proofmark/internal/testneed"
)

// A module that is left out would be missed only when some rare input needs it.
func TestGreetingHasWhatItsRoleImportsAndNoOtherRole(t *testing.T) {
	interpreter, err := Find(t.Context(), os.Getenv("PROOFMARK_TEST_VENV"), t.TempDir())
	if err != nil {
		testneed.Missing(t, "%v", err)
	}
	forTypes := regexp.MustCompile(`(?m)^if TYPE_CHECKING:\n(?:(?: .*)?\n)*`)
	imports := regexp.MustCompile(`(?m)^\s*(?:import|from) (\w+)|__import__\("(\w+)"`)
	files, _ := workerFiles.ReadDir("worker")
	for _, file := range files {
		role := strings.TrimSuffix(file.Name(), ".py")
		if !strings.HasSuffix(role, "_worker") {
			continue
		}
		greeting, err := value.Encoded(interpreter.description.greeting(role)).Decode()
		if err != nil {
			t.Fatal(err)
		}
		sent := greeting.At(1)
		for i := 0; i < len(sent.Items); i += 2 {
			module := sent.Items[i].Text
			for _, match := range imports.FindAllStringSubmatch(forTypes.ReplaceAllString(workerSource(module), ""), -1) {
				if name := match[1] + match[2]; workerSource(name) != "" && sent.Get(name).Text == "" {
					t.Errorf("%s is not sent %s, which %s imports", role, name, module)
				}
			}
		}
		if sent.Get(role).Text == "" || role != "index_worker" && sent.Get("index_worker").Text != "" {
			t.Errorf("%s is not sent its own module, or is sent another role's", role)
		}
	}
}
