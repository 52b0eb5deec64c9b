package mcp_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"proofmark/internal/core/verdict"
	"proofmark/internal/service"
)

// Some clients cut a description here.
const maxDescription = 2000

// descriptions are all that an agent is told, by where.
func (c *client) descriptions() map[string]string {
	texts := map[string]string{"instructions": c.InitializeResult().Instructions}
	for name, tool := range c.tools {
		texts[name] = tool.Description
		for parameter, schema := range tool.InputSchema.(object)["properties"].(object) {
			texts[name+"."+parameter] = schema.(object)["description"].(string)
		}
	}
	return texts
}

func TestEverythingIsDescribed(t *testing.T) {
	c := newWorkplace(t, nil).connect()
	for place, text := range c.descriptions() {
		if text == "" || len(text) > maxDescription {
			t.Errorf("%s has %d bytes of description, want 1 to %d", place, len(text), maxDescription)
		}
	}
	manual, err := os.ReadFile("../../../docs/mcp.md")
	c.must(err)
	for name := range strings.FieldsSeq("check diff fix evidence request_tool list_tools call_tool lean_start lean_obligations lean_goal lean_try lean_search lean_check") {
		tool, adds := c.tools[name], strings.HasSuffix(name, "_tool") || name == "lean_start"
		if tool == nil || tool.OutputSchema == nil || tool.Annotations == nil || tool.Annotations.ReadOnlyHint == adds {
			t.Fatalf("%s is %+v, want an output schema, and to be read-only unless it admits or calls a tool, or makes a folder", name, tool)
		}
		row := regexp.MustCompile("(?m)^\\| `" + name + "` .*").Find(manual)
		if strings.HasPrefix(name, "lean_") {
			row = append(regexp.MustCompile(`(?s)## Lean.*?\|`).Find(manual), row...)
		}
		for parameter := range tool.InputSchema.(object)["properties"].(object) {
			if !strings.Contains(string(row), "`"+parameter+"`") {
				t.Errorf("docs/mcp.md does not list %s of %s", parameter, name)
			}
		}
	}
}

func TestCheckTakesExactlyASubmission(t *testing.T) {
	var fields, parameters []string
	for field := range reflect.TypeFor[service.Submission]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields = append(fields, name)
	}
	for name := range newWorkplace(t, nil).connect().tools["check"].InputSchema.(object)["properties"].(object) {
		parameters = append(parameters, name)
	}
	slices.Sort(fields)
	if slices.Sort(parameters); !slices.Equal(fields, parameters) {
		t.Errorf("the parameters are %v, want %v", parameters, fields)
	}
}

// Each example is a spec, named for its first function. It must accept NAME_right.py and refuse NAME_wrong.py.
func TestExamples(t *testing.T) {
	c := newWorkplace(t, nil).connect()
	tried := 0
	for place, text := range c.descriptions() {
		examples := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(text, -1)
		if strings.Count(text, "```") != 2*len(examples) {
			t.Errorf("%s has an example that is not tried", place)
		}
		for _, example := range examples {
			name := regexp.MustCompile(`def (\w+)`).FindStringSubmatch(example[1])[1]
			for side, statuses := range map[string][]verdict.Status{"right": {verdict.Proven, verdict.Verified}, "wrong": {verdict.Failed}} {
				code, err := os.ReadFile(filepath.Join("testdata", "examples", name+"_"+side+".py"))
				c.must(err)
				report := c.expect("check", object{"code": string(code), "spec": example[1]}, statuses...)
				hasCall := slices.ContainsFunc(report.Claims, func(claim verdict.Claim) bool { return claim.Counterexample != nil })
				if report.Accepted != (side == "right") || hasCall == report.Accepted {
					t.Errorf("%s, %s: %+v", name, side, report)
				}
				tried++
			}
		}
	}
	if files, _ := os.ReadDir("testdata/examples"); tried != len(files) {
		t.Errorf("tried %d candidates of %d", tried, len(files))
	}
}
