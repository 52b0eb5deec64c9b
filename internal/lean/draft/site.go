package draft

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/lean"
)

// A site is where a lemma goes, with the imports that let its users see it there.
type site struct {
	region
	lead    string // what must come before it
	imports []splice
}

// Site says where a Lemma for some holes would go. The file is empty if there is no such place.
func (d *Draft) Site(holes []string) (file string, line int) {
	s, err := d.siteFor(holes)
	if err != nil {
		return "", 0
	}
	return s.file, lineOf(d.files[s.file], s.from)
}

func (d *Draft) siteFor(names []string) (site, error) {
	var users []*Hole
	for _, name := range names {
		if d.hole(name) == nil {
			return site{}, fmt.Errorf("it is meant for %s, which is no hole", name)
		}
	}
	for i, hole := range d.holes {
		if slices.Contains(names, hole.Name) || len(names) == 0 && !hole.Done && hole.Kind != lean.Definition {
			users = append(users, &d.holes[i])
		}
	}
	if len(users) == 0 {
		return site{}, errors.New("no theorem is open")
	}
	if d.base.IsVero() {
		return d.siteInSlots(users)
	}
	return d.siteInModules(users)
}

// siteInModules takes the module that all the users see, and that sees all else that they do.
func (d *Draft) siteInModules(users []*Hole) (site, error) {
	var common []lean.Module
	for _, module := range slices.Backward(d.modules) {
		isCommon := !slices.ContainsFunc(users, func(user *Hole) bool { return !d.sees(user.File, module.File) })
		if isCommon && !slices.ContainsFunc(common, func(later lean.Module) bool { return d.sees(later.File, module.File) }) {
			common = append(common, module)
		}
	}
	if len(common) != 1 {
		return d.siteInLibrary(users, common)
	}
	if i := slices.IndexFunc(users, func(user *Hole) bool { return user.File == common[0].File }); i >= 0 {
		at, err := d.siteBefore(users[i])
		return site{region: at}, err
	}
	return d.siteAtEnd(common[0].File), nil
}

func (d *Draft) siteAtEnd(file string) site {
	source := d.files[file]
	s := site{region: region{file, len(source), len(source)}}
	if newlines := strings.Count(source[len(strings.TrimRight(source, "\r\n")):], "\n"); source != "" {
		s.lead = strings.Repeat("\n", max(2-newlines, 0))
	}
	return s
}

// siteInSlots uses one proof module as the library, since Vero's grader drops new files.
func (d *Draft) siteInSlots(users []*Hole) (site, error) {
	if i := slices.IndexFunc(users, func(user *Hole) bool { return user.Kind == lean.Definition }); i >= 0 {
		at, err := d.siteBefore(users[i])
		return site{region: at}, err
	}
	home := users[0]
	if slices.ContainsFunc(users, func(user *Hole) bool { return user.File != home.File }) {
		home = &d.holes[slices.IndexFunc(d.holes, func(h Hole) bool { return h.Kind == lean.Spec })]
	}
	aux, _ := d.slot(lean.Slot{File: home.File, Key: "global_aux"})
	s := site{region: aux.end()}
	for _, user := range users {
		if user.File == home.File {
			continue
		}
		s.imports = append(s.imports, d.importing(user.File, home.Module)...)
		for _, module := range lean.Imports(d.base.Files()[user.File]) {
			s.imports = append(s.imports, d.importing(home.File, module)...)
		}
	}
	return s, nil
}

func (d *Draft) siteBefore(hole *Hole) (region, error) {
	if !d.base.IsVero() {
		start := commandStart(d.files[hole.File], hole.at.from)
		return region{hole.File, start, start}, nil
	}
	for _, slot := range []lean.Slot{hole.aux, {File: hole.File, Key: "global_aux"}} {
		if at, exists := d.slot(slot); exists {
			return at.end(), nil
		}
	}
	return region{}, fmt.Errorf("%s has no slot for helpers; use `let rec` or `have`", hole.File)
}

// importing is the change to a Vero file's slot of imports, if one is needed and makes no cycle.
func (d *Draft) importing(file, module string) []splice {
	imported := d.fileOf(module)
	at, exists := d.slot(lean.Slot{File: file, Key: "imports"})
	if !exists || imported == "" || d.sees(file, imported) || d.sees(imported, file) {
		return nil
	}
	return []splice{{region: at.end(), text: "import " + module + "\n", isImport: true}}
}

// importCited lets a proof in a Vero project use the theorems of another proof module.
func (d *Draft) importCited(p *piece, added []Added) {
	own := slices.IndexFunc(p.splices, func(s splice) bool { return s.isOwn })
	if !d.base.IsVero() || p.isCode() || own < 0 {
		return
	}
	for _, old := range added {
		if mentions(p.text, old.Name) {
			p.splices = append(p.splices, d.importing(p.splices[own].file, old.Module)...)
		}
	}
	for _, hole := range d.holes {
		if hole.Done && mentions(p.text, hole.Name) {
			p.splices = append(p.splices, d.importing(p.splices[own].file, hole.Module)...)
		}
	}
}

// CanCite reports whether a hole's proof may use what is declared at a line. In a Vero project Apply adds the import.
func (d *Draft) CanCite(hole Hole, file string, line int) bool {
	if file == hole.File {
		return line < hole.Line
	}
	return d.sees(hole.File, file) || d.base.IsVero() && !d.sees(file, hole.File)
}

func (d *Draft) isVisible(old Added, from region) bool {
	return d.sees(from.file, old.File) && (old.File != from.file || old.at.to <= from.from)
}

// sees reports whether one file is another, or imports it by any path.
func (d *Draft) sees(file, other string) bool {
	_, isImported := d.importedBy(file)[other]
	return isImported || file == other
}

func (d *Draft) importedBy(file string) lean.Files {
	if d.imported[file] == nil {
		d.imported[file] = d.base.ImportedBy(d.files, file)
	}
	return d.imported[file]
}

func (d *Draft) fileOf(module string) string {
	if i := slices.IndexFunc(d.modules, func(m lean.Module) bool { return m.Name == module }); i >= 0 {
		return d.modules[i].File
	}
	return ""
}
