package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths are what any dynamically linked program may need to read.
var systemPaths = []string{
	"/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib", "/usr/local/lib64",
	"/etc/ld.so.cache", "/etc/ld-musl-x86_64.path", "/etc/ld-musl-aarch64.path",
	"/etc/alternatives", // only links; Debian reaches BLAS through them
	"/usr/share/zoneinfo", "/etc/localtime",
}

// A view is the part of the host's files that a guest sees.
type view struct {
	roots  []string // real paths, none inside another or inside a hidden path
	links  []link   // the symbolic links on the way to them
	hidden []string // real paths inside roots; they need not exist
}

// A link is a symbolic link met while resolving a granted path.
type link struct {
	path, target string
	// alias is the granted path as it was spelled on reaching this link, and
	// resolved is where it led in the end.
	alias, resolved string
}

func newView(read, hide []string) view {
	var hidden, roots []string
	var v view
	for _, path := range hide {
		resolved, _, _ := resolve(path)
		hidden = append(hidden, resolved)
	}
	for _, path := range read {
		resolved, links, exists := resolve(path)
		isTop := filepath.Dir(resolved) == resolved // granting it would leave nothing confined
		if exists && !isTop && !withinAny(resolved, hidden) {
			roots = append(roots, resolved)
			v.links = append(v.links, links...)
		}
	}
	v.roots = outermost(roots)
	v.hidden = slices.DeleteFunc(outermost(hidden), func(path string) bool { return !withinAny(path, v.roots) })
	return v
}

// resolve is filepath.EvalSymlinks, but it also returns the links it followed,
// and where a missing path would be if it were created.
func resolve(path string) (resolved string, links []link, exists bool) {
	const maxLinks = 40
	if path == "" {
		return "", nil, false
	}
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(path)
	}
	resolved, rest := splitRoot(path)
	for len(rest) > 0 {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		spelled := filepath.Join(next, filepath.Join(rest...))
		info, err := os.Lstat(next)
		if err != nil {
			return spelled, nil, false
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			return spelled, nil, false
		}
		links = append(links, link{path: next, target: target, alias: spelled})
		root, parts := splitRoot(target)
		if filepath.IsAbs(target) {
			resolved = root
		}
		rest = append(parts, rest...)
	}
	for i := range links {
		links[i].resolved = resolved
	}
	return resolved, links, true
}

const separator = string(filepath.Separator)

func splitRoot(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + separator, strings.FieldsFunc(path[len(volume):], func(r rune) bool {
		return r == '/' || r == filepath.Separator
	})
}

// within reports whether path is folder or lies under it.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[:1] == separator || strings.HasSuffix(folder, separator))
}

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

// outermost drops every path that lies within another.
func outermost(paths []string) []string {
	var kept []string
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !withinAny(path, kept) {
			kept = append(kept, path)
		}
	}
	return kept
}
