package lean

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Route is one way to settle a spec of a Vero project.
type Route string

// The routes. Mode proof has the first two, and codeproof all but Disprove.
const (
	Prove    Route = "prove"    // the implementation meets the spec
	Disprove Route = "disprove" // the reference breaks it
	Unsat    Route = "unsat"    // no implementation meets it
	Sat      Route = "sat"      // some implementation does; it counts only with the joint claim
)

const jointDef = "joint_unsatisfiability"

// vero is a project in the format of the Vero benchmark, as its manifest describes it.
type vero struct {
	Root     string   `json:"root_package"`
	Modes    []Mode   `json:"modes_supported"`
	Trusted  []string `json:"trusted_axioms"`
	Files    struct{ Harness, Test string }
	Packages []struct {
		Name    string
		Modules []veroModule
	}

	mode    Mode
	modules []veroModule
}

type veroModule struct {
	Name, Impl, Spec string
	APIs, Specs      []named

	proof string // the file that is made for its specs
}

// named is a name, or an object that has one.
type named struct{ Name string }

func (n *named) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &n.Name) == nil {
		return nil
	}
	return json.Unmarshal(data, &struct{ Name *string }{&n.Name})
}

// readVero returns nil for any other project, which may have a manifest.json of its own.
func readVero(files Files, mode Mode) (*vero, error) {
	if !strings.Contains(files[veroManifest], `"root_package"`) {
		return nil, nil
	}
	v := &vero{}
	if err := json.Unmarshal([]byte(files[veroManifest]), v); err != nil {
		return nil, fmt.Errorf("the base's %s is not a manifest of Vero's (%w); mend it", veroManifest, err)
	}
	if v.mode = cmp.Or(mode, Proof); mode == "" && slices.Equal(v.Modes, []Mode{CodeProof}) {
		v.mode = CodeProof
	}
	v.Files.Harness = cmp.Or(v.Files.Harness, v.Root+"/Harness.lean")
	v.Files.Test = cmp.Or(v.Files.Test, v.Root+"/Test.lean")
	for _, p := range v.Packages {
		for _, m := range p.Modules {
			if len(m.Specs) > 0 {
				m.proof, m.Spec = path.Join(p.Name, "Proof", m.Name+".lean"), cmp.Or(m.Spec, path.Join(p.Name, "Spec", m.Name+".lean"))
			}
			v.modules = append(v.modules, m)
		}
	}
	for _, file := range append(v.implFiles(), v.Files.Harness) {
		if _, ok := files[file]; !ok {
			return nil, fmt.Errorf("the base's manifest names %s, which is missing; put it back", file)
		}
	}
	return v, nil
}

func (v *vero) routes() []Route {
	if v.mode == Proof {
		return []Route{Prove, Disprove}
	}
	return []Route{Prove, Unsat, Sat}
}

func (r Route) theorem(spec string) string {
	return string(r) + "_" + strings.TrimPrefix(spec, "spec_")
}

func (r Route) statement(spec string) string {
	return fmt.Sprintf(map[Route]string{
		Prove: "%s canonical", Disprove: "¬ %s canonical", Unsat: "¬ ∃ impl : RepoImpl, %s impl", Sat: "∃ impl : RepoImpl, %s impl",
	}[r], spec)
}

func (v *vero) jointFile() string { return path.Join(v.Root, "Proof", "Joint.lean") }

func (v *vero) implFiles() (files []string) {
	for _, m := range v.modules {
		if m.Impl != "" && !slices.Contains(files, m.Impl) {
			files = append(files, m.Impl)
		}
	}
	return files
}

func (v *vero) proofFiles() (files []string) {
	for _, m := range v.modules {
		if m.proof != "" {
			files = append(files, m.proof)
		}
	}
	if v.mode == CodeProof {
		files = append(files, v.jointFile())
	}
	return files
}

// materialise returns the tree from which a prover starts.
func (v *vero) materialise(given Files) (Files, error) {
	files := maps.Clone(given)
	for _, file := range v.implFiles() {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(files[file])), isCuratorsNote)
		files[file] = strings.Join(lines, "")
		if err := files.rewriteSlots(file, v.startingText); err != nil {
			return nil, fmt.Errorf("in the base, %w", err)
		}
	}
	jointImports := []string{importLine(v.Files.Harness)}
	var allNamespaces []string
	for _, m := range v.modules {
		if m.proof != "" {
			namespaces := namespacesOf(files[m.Spec], m.Specs)
			files[m.proof], allNamespaces = v.proofSource(m, namespaces), append(allNamespaces, namespaces...)
			jointImports = append(jointImports, importLine(m.Spec))
		}
	}
	if v.mode == CodeProof {
		const fields = " def=" + jointDef + " kind=joint_unsat"
		files[v.jointFile()] = preamble(strings.Join(jointImports, ""), allNamespaces) +
			"\n-- !solution @start" + fields + "\n-- specs=[<FILL: two or more specs that nothing meets together>]\n-- !solution @end" + fields + "\n\n" +
			marked("proof_aux def="+jointDef, "", "") + "\n" +
			marked("claim def="+jointDef, " kind=joint_unsat", "") + "\n" +
			marked("proof def="+jointDef, " kind=joint_unsat", "-- sorry\n")
	}
	return files, nil
}

func isCuratorsNote(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "-- !curation")
}

func (v *vero) startingText(slot Slot, reference string) string {
	switch {
	case v.mode == Proof || slot.Key == "imports":
		return reference
	case slot.Key == "code":
		return "  sorry\n"
	default:
		return ""
	}
}

func (v *vero) proofSource(m veroModule, namespaces []string) string {
	var text strings.Builder
	text.WriteString(preamble(importLine(v.Files.Harness)+importLine(m.Spec), namespaces))
	for _, spec := range m.Specs {
		for _, route := range v.routes() {
			name := route.theorem(spec.Name)
			fmt.Fprintf(&text, "\n%s\ntheorem %s : %s := by\n%s", marked("proof_aux def="+name, "", ""), name, route.statement(spec.Name),
				marked("proof def="+name, " kind="+string(route)+" target="+spec.Name, "  sorry\n"))
		}
	}
	return text.String()
}

// preamble opens the specs' namespaces inside a slot, since Vero's own proof files do not open them.
func preamble(imports string, namespaces []string) string {
	var opens string
	if len(namespaces) > 0 {
		opens = "open " + strings.Join(slices.Compact(slices.Sorted(slices.Values(namespaces))), " ") + "\n\n"
	}
	return imports + "\n" + marked("imports", "", "") + "\n" + marked("global_aux", "", opens)
}

// namespacesOf finds where a source defines some specs. A manifest gives only their last names.
func namespacesOf(source string, specs []named) (namespaces []string) {
	var scopes []string // empty for a section
	for line := range strings.Lines(WithoutComments(source)) {
		words := strings.Fields(line)
		definition := slices.IndexFunc(words, func(word string) bool { return word == "def" || word == "abbrev" })
		switch {
		case len(words) == 2 && words[0] == "namespace":
			scopes = append(scopes, words[1])
		case slices.Contains(words, "section") || slices.Contains(words, "mutual"):
			scopes = append(scopes, "")
		case len(words) > 0 && words[0] == "end" && len(scopes) > 0:
			scopes = scopes[:len(scopes)-1]
		case definition >= 0 && definition+1 < len(words):
			parts := strings.Fields(strings.ReplaceAll(strings.Join(scopes, " ")+" "+words[definition+1], ".", " "))
			if last := len(parts) - 1; last > 0 && slices.Contains(specs, named{parts[last]}) && !slices.Contains(parts, "_root_") {
				namespaces = append(namespaces, strings.Join(parts[:last], "."))
			}
		}
	}
	return namespaces
}

func marked(slot, fields, text string) string {
	return "-- !benchmark @start " + slot + fields + "\n" + text + "-- !benchmark @end " + slot + "\n"
}

func moduleOf(file string) string {
	return strings.ReplaceAll(strings.TrimSuffix(file, ".lean"), "/", ".")
}

func importLine(file string) string { return "import " + moduleOf(file) + "\n" }

// targets leave out the tests, which cannot run while the code has holes.
func (v *vero) targets() (modules []string) {
	for _, file := range slices.Concat([]string{v.Files.Harness}, v.implFiles(), v.proofFiles()) {
		modules = append(modules, moduleOf(file))
	}
	return modules
}

// isEditable reports whether Vero's grader takes a slot from the submission. Of the code, it takes those of the APIs.
func (v *vero) isEditable(slot Slot) bool {
	return slices.Contains(v.proofFiles(), slot.File) || v.mode == CodeProof && slices.ContainsFunc(v.modules, func(m veroModule) bool {
		return m.Impl == slot.File && (slot.Def == "" || slices.Contains(m.APIs, named{slot.Def}))
	})
}
