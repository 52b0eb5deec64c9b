package golang

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

// A module's files are named from its root, with slashes. They come from the disk, or from a stored tree.

// list returns the names in a folder of a module, in order.
func (l *loader) list(m *module, folder string) (files, folders []string) {
	if m.disk == "" {
		start := strings.TrimPrefix(path.Join(m.prefix, folder)+"/", "./")
		for _, f := range l.tree.Files {
			if rest, isInside := strings.CutPrefix(f.Name, start); isInside && m.isOwn {
				if first, _, isDeeper := strings.Cut(rest, "/"); isDeeper {
					folders = append(folders, first)
				} else {
					files = append(files, first)
				}
			}
		}
		return slices.Sorted(slices.Values(files)), slices.Compact(slices.Sorted(slices.Values(folders)))
	}
	disk := filepath.Join(m.disk, folder)
	if m.isOwn && l.reader.Look(disk) == verdict.PathAbsent {
		return nil, nil
	}
	entries, _ := os.ReadDir(disk)
	for _, entry := range entries {
		// As the go command does, it follows a link to a source but never embeds one.
		isLinkedSource := entry.Type()&fs.ModeSymlink != 0 && path.Ext(entry.Name()) == ".go" && !l.site.Sealed
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		} else if entry.Type().IsRegular() || isLinkedSource {
			files = append(files, entry.Name())
		}
	}
	return files, folders
}

// read returns nil for a file that is not there, or that this side may not have.
func (l *loader) read(m *module, name string) (*frozen.File, error) {
	if known := l.tree.File(m.prefix + name); m.isOwn && known != nil || m.disk == "" {
		return known, nil
	}
	disk := filepath.Join(m.disk, name)
	info, err := os.Stat(disk)
	if m.isOwn && l.reader.Look(disk) != verdict.PathFile || err != nil || l.isWithheld(disk, info) {
		return nil, nil
	}
	if m.isOwn {
		f, err := l.reader.ReadFound(disk)
		if err != nil {
			return nil, obstacle(err.Error(), "")
		}
		return f, nil
	}
	content, err := os.ReadFile(disk)
	return &frozen.File{Source: verdict.Source{Path: m.prefix + name, Content: string(content)}}, err
}

// take is read for a file that becomes part of the side.
func (l *loader) take(m *module, name string) (*frozen.File, error) {
	f, err := l.read(m, name)
	if f == nil || err != nil {
		return nil, err
	}
	return f, l.keep(m, name, f)
}

func (l *loader) keep(m *module, name string, f *frozen.File) error {
	if !m.isOwn {
		return nil
	}
	if _, err := l.tree.Add(f, m.prefix+name); err != nil {
		return obstacle(err.Error(), "")
	}
	return nil
}

// isWithheld reports whether a file is the other side's, in any copy of the project and under any name, lies in the other's copy, or is a secret.
func (l *loader) isWithheld(disk string, info fs.FileInfo) bool {
	for _, other := range l.withheld {
		if os.SameFile(info, other) {
			l.tree.Withheld = filepath.Base(disk)
			return true
		}
	}
	resolved, _ := filepath.EvalSymlinks(disk)
	holds := func(folder string) bool {
		inside, err := filepath.Rel(folder, resolved)
		return err == nil && filepath.IsLocal(inside)
	}
	own, other := l.trees()
	return slices.ContainsFunc(l.site.Secrets, holds) || other != "" && holds(other) && !holds(own)
}

// trees returns this side's copy of the project and the other's, to which a replace, a go.work or a link could lead.
func (l *loader) trees() (own, other string) {
	if own, _ = l.reader.TreeOf(l.main.disk); own == "" {
		return "", ""
	}
	if other = l.site.Trees.Old; other == own {
		other = l.site.Trees.New
	}
	if other == "" {
		return "", ""
	}
	own, _ = filepath.EvalSymlinks(own)
	other, _ = filepath.EvalSymlinks(other)
	return own, other
}

// withhold keeps a file from this side.
func (l *loader) withhold(name string) {
	disk, err := filepath.Abs(name)
	if err != nil {
		return
	}
	copies := []string{disk}
	inside, err := filepath.Rel(l.site.Root, l.inProject(disk))
	if tree, inTree := l.reader.TreeOf(disk); tree != "" {
		inside, err = inTree, nil
	}
	if trees := l.site.Trees; trees != nil && err == nil && filepath.IsLocal(inside) {
		copies = append(copies, filepath.Join(trees.Old, inside), filepath.Join(trees.New, inside), filepath.Join(l.site.Root, inside))
	}
	for _, each := range copies {
		if info, err := os.Stat(each); err == nil {
			l.withheld = append(l.withheld, info)
		}
	}
}

var (
	embedDirective = lang.LazyPattern(`(?m)^[ \t]*//go:embed[ \t]+(.*)$`)
	embedPattern   = lang.LazyPattern(`"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|\S+`)
)

// embed adds the files that a source asks for. The compiler reports a pattern that matches none.
func (l *loader) embed(u *unit, folder, source string) error {
	for _, directive := range embedDirective().FindAllStringSubmatch(source, -1) {
		for _, pattern := range embedPattern().FindAllString(directive[1], -1) {
			if unquoted, err := strconv.Unquote(pattern); err == nil {
				pattern = unquoted
			}
			glob, hasHidden := strings.CutPrefix(pattern, "all:")
			if _, isKnown := u.Embeds[pattern]; isKnown || !fs.ValidPath(glob) {
				continue
			}
			for _, name := range l.matches(u.module, folder, strings.Split(glob, "/"), hasHidden) {
				f, err := l.take(u.module, name)
				if err != nil {
					return fmt.Errorf("embedding %s: %w", pattern, err)
				} else if f != nil {
					u.Files[u.module.prefix+name] = f.Content
					u.Embeds[pattern] = append(u.Embeds[pattern], strings.TrimPrefix(name, folder+"/"))
				}
			}
		}
	}
	return nil
}

// matches returns the files that the elements of a pattern match. With none left, it is all that lies below.
func (l *loader) matches(m *module, folder string, elements []string, hasHidden bool) (names []string) {
	isMatch := func(name string) bool {
		if len(elements) == 0 {
			return hasHidden || name[0] != '.' && name[0] != '_'
		}
		matched, _ := path.Match(elements[0], name)
		return matched
	}
	files, folders := l.list(m, folder)
	for _, name := range files {
		if len(elements) <= 1 && isMatch(name) {
			names = append(names, path.Join(folder, name))
		}
	}
	for _, name := range folders {
		inner := path.Join(folder, name)
		if !isMatch(name) || slices.Contains([]string{".git", ".hg", ".svn", ".bzr"}, name) {
			continue
		}
		if held, _ := l.list(m, inner); !slices.Contains(held, "go.mod") {
			names = append(names, l.matches(m, inner, elements[min(len(elements), 1):], hasHidden)...)
		}
	}
	return names
}
