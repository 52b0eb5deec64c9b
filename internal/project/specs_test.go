package project_test

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"proofmark/internal/project"
)

const (
	goSum = "package p\n\nfunc Sum(xs []int) int { return 0 }\n"
	jsSum = "export function sum(xs) { return 0; }\n"
)

func TestSpecsInEveryLanguage(t *testing.T) {
	tree := files{
		"port/a.py": "", "port/a.go": goSum, "port/a.ts": jsSum, "port/a_spec.py": "",
		"same/a.go": goSum, "same/a_spec.go": goSum, "same/a.js": jsSum,
		"apart/a.go": "package p\n", "apart/a_spec.go": "//go:build ignore\n\n" + goSum,
		"generator/a.go": goSum, "generator/a_spec.go": "//go:build ignore\n\npackage main\n\nfunc main() {}\n",
		"ordinary/a.go": goSum, "ordinary/a_spec.go": "package p\n\nfunc ParseSpec() {}\n",
		"family/a.mjs": jsSum, "family/a_spec.ts": jsSum,
		"jasmine/a.js": jsSum, "jasmine/a_spec.js": "import { sum } from './a.js';\ndescribe('sum', () => {});\n",
		"marked/a.js": "", "marked/a_spec.js": "// proofmark: reference\n" + jsSum,
		"orphan/a_spec.ts": "// proofmark: reference\n" + jsSum, "orphan/b_spec.ts": jsSum,
		"folder/chart.js/index.js": jsSum, "folder/chart_spec.py": "",
		"built/a.ts": jsSum, "built/a.js": jsSum, "built/a_spec.ts": jsSum,
		"vendor/a.go": goSum, "vendor/a_spec.go": goSum, "x/testdata/a.go": goSum, "x/testdata/a_spec.py": "import proofmark",
		"node_modules/m/a.js": jsSum, "node_modules/m/a_spec.js": jsSum,
	}
	root := layOut(t, tree)
	delete(tree, "built/a.js") // as if git ignored it
	got := mustOpen(t, root).Specs(slices.Sorted(maps.Keys(tree)))
	want := project.Specs{
		Pairs: []project.Pair{
			{"apart/a.go", "apart/a_spec.go"}, {"built/a.ts", "built/a_spec.ts"}, {"family/a.mjs", "family/a_spec.ts"}, {"marked/a.js", "marked/a_spec.js"},
			{"port/a.py", "port/a_spec.py"}, {"port/a.go", "port/a_spec.py"}, {"port/a.ts", "port/a_spec.py"}, {"same/a.go", "same/a_spec.go"},
		},
		Orphans: []string{"orphan/a_spec.ts"}, PassedOver: []string{"ordinary/a_spec.go"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("found %v,\nwant  %v", got, want)
	}
}

func TestAReferenceComesBeforeAPortsSpec(t *testing.T) {
	root := layOut(t, files{"a.go": goSum, "a_spec.go": goSum, "a_spec.py": "", "a.js": jsSum, "a_spec.js": "describe('sum', () => {});\n"})
	for file, want := range map[string]string{"a.go": "a_spec.go", "a.js": "a_spec.py"} {
		if got := project.SpecBeside(filepath.Join(root, file)); got != filepath.Join(root, want) {
			t.Errorf("the spec beside %s is %q, want %s", file, got, want)
		}
	}
}
