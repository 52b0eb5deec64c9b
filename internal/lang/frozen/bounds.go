package frozen

import (
	"os"
	"path/filepath"
	"slices"
)

// Bounds are where one side's files may come from, once links are followed.
type Bounds struct {
	allowed, barred []string
}

// BoundsOf returns the copy of the project that holds an entry, or else the project and the entry's own repository or
// package, which the file called manifest marks. Secrets and the other copy are never inside.
func (r *Reader) BoundsOf(entry, manifest string) *Bounds {
	b := &Bounds{}
	for _, secret := range r.site.Secrets {
		b.barred = append(b.barred, resolved(secret))
	}
	tree, _ := r.TreeOf(entry)
	if tree == "" {
		b.allowed = []string{resolved(r.site.Root), homeOf(filepath.Dir(resolved(entry)), manifest)}
	} else {
		b.allowed = []string{resolved(tree)}
	}
	if trees := r.site.Trees; trees != nil {
		for _, other := range []string{trees.Old, trees.New} {
			if other != "" && !isInside(resolved(entry), resolved(other)) {
				b.barred = append(b.barred, resolved(other))
			}
		}
	}
	return b
}

// Allow adds a folder, such as a package that the project links to.
func (b *Bounds) Allow(folder string) { b.allowed = append(b.allowed, resolved(folder)) }

// Hold reports whether a file is inside.
func (b *Bounds) Hold(file string) bool {
	file = resolved(file)
	holds := func(folder string) bool { return isInside(file, folder) }
	return slices.ContainsFunc(b.allowed, holds) && !slices.ContainsFunc(b.barred, holds)
}

func homeOf(folder, manifest string) string {
	for _, mark := range []string{".git", manifest} {
		for at := folder; at != filepath.Dir(at); at = filepath.Dir(at) {
			if _, err := os.Lstat(filepath.Join(at, mark)); err == nil {
				return at
			}
		}
	}
	return folder
}

func isInside(path, folder string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
