package draft

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lean"
)

// siteInLibrary uses a module of our own, for users that have no single import in common. There is one for each set of imports.
func (d *Draft) siteInLibrary(users []*Hole, common []lean.Module) (site, error) {
	imports := d.dependenciesOf(users)
	for _, module := range common {
		imports = append(imports, module.Name)
	}
	slices.Sort(imports)
	var header strings.Builder
	for _, name := range imports {
		fmt.Fprintf(&header, "import %s\n", name)
	}
	root, _, _ := strings.Cut(users[0].Module, ".")
	name := root + ".Lemmas_" + verdict.Digest(header.String())[:4]
	folder := strings.TrimSuffix(users[0].File, strings.ReplaceAll(users[0].Module, ".", "/")+".lean")
	s := d.siteAtEnd(folder + strings.ReplaceAll(name, ".", "/") + ".lean")
	if len(d.base.ModulesOf(lean.Files{s.file: ""})) == 0 {
		return site{}, errors.New("the holes that it is meant for have no import in common, and the lakefile takes no new module for them")
	}
	if _, exists := d.files[s.file]; !exists && len(imports) > 0 {
		s.imports = append(s.imports, splice{region: s.region, text: header.String() + "\n", isImport: true})
	}
	for _, user := range users {
		end := regexp.MustCompile(`^\x{FEFF}?(?:\s*import\s+\S+[^\n]*\n)*`).FindStringIndex(lean.WithoutComments(d.files[user.File]))[1]
		if !d.sees(user.File, s.file) {
			s.imports = append(s.imports, splice{region: region{user.File, end, end}, text: "import " + name + "\n", isImport: true})
		}
	}
	return s, nil
}

// dependenciesOf lists the modules outside the project that all the users import.
func (d *Draft) dependenciesOf(users []*Hole) (common []string) {
	for i, user := range users {
		theirs := lean.Imports(d.files[user.File])
		for _, source := range d.importedBy(user.File) {
			theirs = append(theirs, lean.Imports(source)...)
		}
		if i == 0 {
			common = slices.Compact(slices.Sorted(slices.Values(theirs)))
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(theirs, name) || d.fileOf(name) != "" })
	}
	return common
}
