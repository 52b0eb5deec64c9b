package change

import (
	"path"
	"slices"
	"strings"
	"sync"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

// allowances are the differences and edits that the user has said are meant. Each use is put on the record.
type allowances struct {
	folder string // from which a path may be typed

	mutex sync.Mutex
	given []verdict.Allowance

	subjects map[*lang.Affected]bool
	edits    map[*lang.Edit]bool // those that were named themselves
}

// allowed joins the names that a request gives to those of the commits' trailers.
func (r Request) allowed(trailers []verdict.Allowance) []verdict.Allowance {
	allowed := []verdict.Allowance{}
	for _, name := range r.Allow {
		allowed = append(allowed, verdict.Allowance{Name: name})
	}
	if !r.IgnoreTrailers {
		allowed = append(allowed, trailers...)
	}
	for i := range allowed {
		allowed[i].Covers = []string{}
	}
	return allowed
}

// allows records a use of the first allowance that fits.
func (a *allowances) allows(what string, fits func(name string) bool) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	at := slices.IndexFunc(a.given, func(each verdict.Allowance) bool { return fits(each.Name) })
	if at >= 0 && !slices.Contains(a.given[at].Covers, what) {
		a.given[at].Covers = append(a.given[at].Covers, what)
	}
	return at >= 0
}

// namesPath reports whether a name is that of a file or of a folder above it, from the root or from the working directory.
func (a *allowances) namesPath(name, file string) bool {
	return name != "" && slices.ContainsFunc([]string{path.Clean(name), path.Join(a.folder, name)}, func(named string) bool {
		return named == file || strings.HasPrefix(file, named+"/")
	})
}

func (a *allowances) allowsFile(file string) bool {
	return a.allows(file, func(name string) bool { return a.namesPath(name, file) })
}

// allowsTest takes a test's id, which stands for each of its cases and methods; its bare name; or a path.
func (a *allowances) allowsTest(id string) bool {
	file, within, _ := strings.Cut(id, "::")
	return a.allows(id, func(name string) bool {
		named, part, isID := strings.Cut(name, "::")
		if !isID {
			function, _, _ := strings.Cut(within, "[")
			return a.namesPath(name, file) || within != "" && within == name || within != "" && slices.Contains(strings.Split(function, "::"), name)
		}
		return a.namesPath(named, file) && (within == part || strings.HasPrefix(within, part+"[") || strings.HasPrefix(within, part+"::"))
	})
}

// namesPlace takes a path, or a name such as f, Class.method, package.module.f or file.py::f.
func (a *allowances) namesPlace(name string, place *lang.Place) bool {
	if place == nil {
		return false
	}
	if file, within, isID := strings.Cut(name, "::"); isID {
		return a.namesPath(file, place.File) && isWithin(place.Name, strings.ReplaceAll(within, "::", "."))
	}
	module := strings.TrimSuffix(strings.TrimSuffix(place.File, path.Ext(place.File)), "/__init__")
	if family := languages.FamilyOf(place.File); family != nil && family.ImportsFolders {
		module = path.Dir(place.File)
	}
	module = "." + strings.ReplaceAll(module, "/", ".")
	top, _, _ := strings.Cut(place.Name, ".")
	return a.namesPath(name, place.File) || place.Name != "" &&
		(strings.HasSuffix(module+"."+place.Name, "."+name) || strings.HasSuffix(module+"."+top, "."+name))
}

func isWithin(qualified, name string) bool {
	return qualified == name || strings.HasPrefix(qualified, name+".")
}

// apply finds the subjects and the edits that are named.
func (a *allowances) apply(impact *lang.Impact) {
	a.subjects, a.edits = map[*lang.Affected]bool{}, map[*lang.Edit]bool{}
	for _, subject := range impact.Subjects {
		a.subjects[subject] = a.allows(subject.Name, func(name string) bool {
			return name == subject.Name || name == subject.Module+"."+subject.Name || a.namesPlace(name, subject.Old) || a.namesPlace(name, subject.New)
		})
	}
	for _, edit := range impact.Edits {
		place := placeOf(edit)
		a.edits[edit] = a.allows(nameOf(place), func(name string) bool { return a.namesPlace(name, edit.Old) || a.namesPlace(name, edit.New) })
	}
}

// meant returns the edits whose effects on a subject are allowed: those that are named, and those that it meets only through an allowed subject.
func (a *allowances) meant(subject *lang.Affected) (edits []*lang.Edit) {
	for _, edit := range subject.Edits {
		isOwnOfAllowed := slices.ContainsFunc(subject.Uses, func(used *lang.Affected) bool { return a.subjects[used] && slices.Contains(used.Edits, edit) })
		if a.edits[edit] || isOwnOfAllowed && !slices.Contains(subject.Own, edit) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// allowsAll reports whether there are some edits, and each is named.
func (a *allowances) allowsAll(edits []*lang.Edit) bool {
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(edit *lang.Edit) bool { return !a.edits[edit] })
}

func (a *allowances) unused() (notes []string) {
	for _, each := range a.given {
		if len(each.Covers) == 0 {
			notes = append(notes, "the allowance "+each.Name+" names nothing that needed it")
		}
	}
	return notes
}

func placeOf(edit *lang.Edit) *lang.Place {
	if edit.New != nil {
		return edit.New
	}
	return edit.Old
}

func nameOf(place *lang.Place) string {
	if place.Name == "" {
		return place.File
	}
	return place.Name
}
