package javascript

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/javascript/strip"
)

// snapshot is the project's files that one side can reach.
type snapshot struct {
	*frozen.Tree
	units []*unit // as the Tree's Files
	// packages has, for each package that is imported, a file that does so.
	packages map[string]*unit
	// broken are the relative imports that lead to no file, and withheld those that lead to the other side's.
	broken, withheld []string
	barred           []string // files that were asked for, and lie out of bounds

	node     *Node
	stripper *strip.Process
	disk     disk
	top      string                  // above which no settings are looked for
	isOther  func(*frozen.File) bool // the other side's own file
	opened   map[string]*frozen.File

	tsconfigs map[string]*tsconfig
	err       error
}

// freeze reads all that an entry at a path leads to.
func (s *snapshot) freeze(role verdict.Role, entry *frozen.File, at string) error {
	s.opened, s.tsconfigs, s.packages = map[string]*frozen.File{at: entry}, map[string]*tsconfig{}, map[string]*unit{}
	s.Tree = &frozen.Tree{Role: role}
	s.run(s.add(at), false)
	for i := 0; i < len(s.units) && s.err == nil; i++ {
		s.followTypes(s.units[i])
	}
	if s.err != nil {
		return s.err
	}
	base := path.Dir(at)
	for _, u := range s.units {
		for base != path.Dir(base) && !strings.HasPrefix(u.path, base+"/") {
			base = path.Dir(base)
		}
	}
	for _, u := range s.units {
		u.file.Name = strings.TrimPrefix(strings.TrimPrefix(u.path, base), "/")
	}
	if len(s.withheld) > 0 {
		s.Withheld = s.withheld[0]
	}
	return nil
}

func (s *snapshot) open(name string) *frozen.File {
	f, known := s.opened[name]
	if !known {
		var err error
		if f, err = s.disk.open(name); errors.Is(err, errBarred) {
			s.barred, err = append(s.barred, name), nil
		}
		s.opened[name], s.err = f, cmp.Or(s.err, err)
	}
	return f
}

// add freezes a file that has been opened.
func (s *snapshot) add(name string) *unit {
	if at := slices.IndexFunc(s.units, func(u *unit) bool { return u.path == name }); at >= 0 {
		return s.units[at]
	}
	u := &unit{file: s.open(name), path: name, links: map[string]*unit{}}
	if f, err := s.Add(u.file, name); err != nil {
		s.err = cmp.Or(s.err, err)
	} else {
		u.file, s.units = f, append(s.units, u)
	}
	return u
}

// run makes a file, and what it imports, ready to be loaded.
func (s *snapshot) run(u *unit, isRequired bool) {
	if s.err != nil || u.format != "" && (u.format != formatModule || u.isRequired || !isRequired) {
		return
	}
	u.isRequired = isRequired
	for _, ref := range s.prepare(u) {
		if target := s.link(u, ref); target != nil {
			s.run(target, ref.IsRequire)
		} else if isRelative(ref.Path) {
			wanted := path.Join(path.Dir(u.path), strings.TrimSuffix(ref.Path, path.Ext(ref.Path)))
			if !slices.ContainsFunc(s.barred, func(name string) bool { return strings.HasPrefix(name, wanted) }) {
				s.broken = append(s.broken, ref.Path)
			}
		} else if name, _ := splitPackage(ref.Path); s.packages[name] == nil {
			s.packages[name] = u
		}
	}
}

func (s *snapshot) link(from *unit, ref strip.Import) *unit {
	found := s.resolve(from.path, ref)
	if found == "" {
		return nil
	}
	if found != s.units[0].path && s.isOther(s.open(found)) {
		s.withheld = append(s.withheld, ref.Path)
		return nil
	}
	from.links[ref.Path] = s.add(found)
	return from.links[ref.Path]
}

var mentions = lang.LazyPattern(`(?:\bfrom|\bimport\s*\(|\brequire\s*\(|\.url\)\()\s*["']([^"'\n]+)["']`)

// followTypes freezes the files that one names only in types or comments, which the compiler will want.
func (s *snapshot) followTypes(u *unit) {
	if path.Ext(u.path) == ".json" {
		return
	}
	if endings := sourcesOf[path.Ext(u.path)]; endings != nil {
		if name := strings.TrimSuffix(u.path, path.Ext(u.path)) + endings[len(endings)-1]; s.open(name) != nil {
			u.declarations = s.add(name)
		}
	}
	for _, match := range mentions().FindAllStringSubmatch(u.file.Text, -1) {
		if withheld := s.withheld; u.links[match[1]] == nil && s.err == nil {
			// createRequire hides a real import from esbuild, which sees only the global function.
			if target := s.link(u, strip.Import{Path: match[1]}); target != nil && strings.Contains(u.code, "createRequire") {
				s.run(target, true)
			}
			s.withheld = withheld
		}
	}
}
