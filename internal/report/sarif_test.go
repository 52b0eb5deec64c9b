package report_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

// officialSchema reads OASIS's schema out of go-sarif's source. That package validates only what
// it has decoded and encoded again, which hides unknown and missing properties.
func officialSchema(t *testing.T) *gojsonschema.Schema {
	t.Helper()
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(string(source), "`")
	if len(parts) != 3 || !strings.Contains(parts[1], `"id": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/`) {
		t.Fatal("go-sarif no longer keeps the schema as one string in schema.go")
	}
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(parts[1]))
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func violations(t *testing.T, schema *gojsonschema.Schema, document string) []gojsonschema.ResultError {
	t.Helper()
	result, err := schema.Validate(gojsonschema.NewStringLoader(document))
	if err != nil {
		t.Fatal(err)
	}
	return result.Errors()
}

func parseSARIF(t *testing.T, r *verdict.Report) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(export(t, report.SARIF, r))
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIFValidatesAgainstItsSchema(t *testing.T) {
	schema := officialSchema(t)
	forEachReport(t, func(t *testing.T, r *verdict.Report) {
		if found := violations(t, schema, export(t, report.SARIF, r)); len(found) > 0 {
			t.Fatal(found)
		}
	})
	valid := export(t, report.SARIF, failure())
	for right, wrong := range map[string]string{
		`"version": "2.1.0"`: `"version": "2.0.0"`,
		`"level": "error"`:   `"level": "fatal"`,
		`"startLine": 3`:     `"startLine": 0`,
		`"ruleId"`:           `"ruleID"`,
		`"name"`:             `"fullName"`,
	} {
		if len(violations(t, schema, strings.ReplaceAll(valid, right, wrong))) == 0 {
			t.Errorf("%s in place of %s is taken as valid", wrong, right)
		}
	}
}

func TestSARIFMeetsGitHubsRequirementsAndStaysText(t *testing.T) {
	doubledBraces := strings.NewReplacer("{{", "", "}}", "")
	linkOrPlaceholder := regexp.MustCompile(`\]\(|[{}]`)
	forEachReport(t, func(t *testing.T, r *verdict.Report) {
		run := parseSARIF(t, r)
		rules, fingerprints := map[string]bool{}, map[string]bool{}
		for _, rule := range run.Tool.Driver.Rules {
			rules[*rule.ID] = true
			for _, text := range []string{*rule.ShortDescription.Text, *rule.FullDescription.Text, *rule.Help.Text} {
				if text == "" || len(text) > 1024 {
					t.Errorf("%s has a text of %d bytes", *rule.ID, len(text))
				}
			}
		}
		if r.ExitCode() != verdict.ExitAccepted && !slices.ContainsFunc(run.Results, func(result *sarif.Result) bool { return result.Level == "error" }) {
			t.Error("a refused run has no error")
		}
		for _, result := range run.Results {
			fingerprint := result.PartialFingerprints["primaryLocationLineHash"]
			if !rules[*result.RuleID] || fingerprint == "" || fingerprints[fingerprint] || len(result.Locations) != 1 {
				t.Errorf("rule %s, fingerprint %q, %d locations", *result.RuleID, fingerprint, len(result.Locations))
			}
			fingerprints[fingerprint] = true
			messages := []string{*result.Message.Text}
			for _, related := range result.RelatedLocations {
				messages = append(messages, *related.Message.Text)
			}
			for _, message := range messages {
				wantNoControls(t, message)
				if message == "" || linkOrPlaceholder.MatchString(doubledBraces.Replace(message)) {
					t.Errorf("the message is %q", message)
				}
			}
			for _, location := range slices.Concat(result.Locations, result.RelatedLocations) {
				wantPlaceInProject(t, location.PhysicalLocation)
			}
		}
	})
}

func wantPlaceInProject(t *testing.T, place *sarif.PhysicalLocation) {
	t.Helper()
	uri, err := url.Parse(*place.ArtifactLocation.URI)
	if err != nil || uri.Scheme+uri.Host+uri.RawQuery+uri.Fragment != "" || !fs.ValidPath(uri.Path) {
		t.Errorf("%q is not a path inside the project", *place.ArtifactLocation.URI)
	}
	if r := place.Region; *r.EndLine != *r.StartLine || *r.EndColumn <= *r.StartColumn {
		t.Errorf("the region is %d:%d to %d:%d", *r.StartLine, *r.StartColumn, *r.EndLine, *r.EndColumn)
	}
}

func TestSARIFPlaces(t *testing.T) {
	for _, c := range []struct {
		projectPath string
		at          verdict.Position
		want        string
	}{
		{"src/a b#é:.py", verdict.Position{File: "stats.py", Line: 2, Column: 5, EndColumn: 6}, "src/a%20b%23%C3%A9%3A.py 2:5-6"},
		{"src/stats.py", verdict.Position{File: "stats.py", Line: 2}, "src/stats.py 2:1-8"},
		{"src/stats.py", verdict.Position{File: "stats.py"}, "src/stats.py 1:1-6"},
		{"src/stats.py", verdict.Position{}, "src/stats.py 1:1-2"},
		{"", verdict.Position{File: "./lib/stats.py", Line: 9}, "lib/stats.py 9:1-2"},
		{"", verdict.Position{File: "/elsewhere/stats.py", Line: 9}, "stats.py 9:1-2"},
		{"../secret", verdict.Position{File: "stats.py", Line: 9}, "stats.py 9:1-2"},
	} {
		r := concluded("x = 1\ny = '😀'\n", failure().Claims...)
		r.Sources[0].ProjectPath, r.Claims[0].Counterexample.At = c.projectPath, &c.at
		place := parseSARIF(t, r).Results[0].Locations[0].PhysicalLocation
		got := fmt.Sprintf("%s %d:%d-%d", *place.ArtifactLocation.URI, *place.Region.StartLine, *place.Region.StartColumn, *place.Region.EndColumn)
		if got != c.want {
			t.Errorf("%q, %+v: got %s, want %s", c.projectPath, c.at, got, c.want)
		}
	}
}

func TestSARIFRulesAndLevels(t *testing.T) {
	for name, want := range map[string]string{
		"accepted":      "",
		"failed":        "failed:error",
		"spec_fault":    "unresolved:error",
		"not_run":       "not-run:error",
		"doctests_only": "short-of-requirement:error",
		"survivors":     "survivor:note survivor:note",
		"too_weak":      "unresolved:error survivor:warning",
	} {
		var got []string
		for _, result := range parseSARIF(t, scenarios()[name]).Results {
			got = append(got, strings.TrimPrefix(*result.RuleID, "proofmark/")+":"+result.Level)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if document := export(t, report.SARIF, scenarios()["accepted"]); !strings.Contains(document, `"results": []`) {
		t.Errorf("GitHub refuses a run without an array of results:\n%s", document)
	}
}

func TestAnAlertKeepsItsFingerprintWhenCodeMovesOrTheInputChanges(t *testing.T) {
	fingerprint := func(c verdict.Claim) string {
		return parseSARIF(t, concluded(candidateText, c)).Results[0].PartialFingerprints["primaryLocationLineHash"]
	}
	first := fingerprint(failure().Claims[0])
	moved := fingerprint(claim(verdict.KindEnsures, "within_range", broken("median([5])"), func(c *verdict.Claim) { c.Line, c.Counterexample.At.Line = 20, 22 }))
	other := fingerprint(claim(verdict.KindOracle, "oracle", of("mean"), broken("median([0, 1])")))
	if first != moved || first == other {
		t.Errorf("first %s, moved %s, of another subject %s", first, moved, other)
	}
}

func TestSARIFCountsWhatIsPastGitHubsLimits(t *testing.T) {
	for name, r := range map[string]*verdict.Report{
		"many": withSurvivors(5100, failure().Claims...),
		"large": with(withSurvivors(700, failure().Claims...), func(r *verdict.Report) {
			for i := range r.Strength.Survivors {
				r.Strength.Survivors[i].Setup = slices.Repeat([]string{strings.Repeat("x", 1900)}, 10)
			}
		}),
	} {
		document := export(t, report.SARIF, r)
		shown := strings.Count(document, `"ruleId"`)
		counted := fmt.Sprintf(`"resultsLeftOut": %d,`, 1+len(r.Strength.Survivors)-shown)
		if shown > 5000 || len(document) > 10_000_000 || !strings.Contains(document, counted) || !strings.Contains(document, `"ruleId": "proofmark/failed"`) {
			t.Errorf("%s: %d results in %d bytes; want the failure among them, and %s", name, shown, len(document), counted)
		}
	}
}

func TestSARIFMatchesItsGoldenFile(t *testing.T) {
	matchGolden(t, "failed.sarif", export(t, report.SARIF, withSurvivors(1, failure().Claims...)))
}
