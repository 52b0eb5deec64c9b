package javascript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"proofmark/internal/lang/javascript/strip"
)

// sourcesOf says what a compiled file's extension stands for in TypeScript.
var sourcesOf = map[string][]string{".js": {".ts", ".tsx", ".d.ts"}, ".mjs": {".mts", ".d.mts"}, ".cjs": {".cts", ".d.cts"}}

// resolve returns the project's file that an import means, or "" if it is a package's or there is none.
func (s *snapshot) resolve(from string, ref strip.Import) string {
	if isRelative(ref.Path) {
		return s.findFile(from, path.Join(path.Dir(from), ref.Path))
	}
	if strings.Contains(ref.Path, ":") || path.IsAbs(ref.Path) {
		return ""
	}
	config := s.tsconfigFor(from)
	key, star := bestPattern(config.paths, ref.Path)
	for _, target := range config.paths[key] {
		target = path.Join(cmp.Or(config.baseURL, config.folder), strings.ReplaceAll(target, "*", star))
		if found := s.findFile(from, target); found != "" && !strings.Contains(strings.TrimPrefix(found, config.folder), "/node_modules/") {
			return found
		}
	}
	if config.baseURL != "" {
		if found := s.findFile(from, path.Join(config.baseURL, ref.Path)); found != "" {
			return found
		}
	}
	return s.resolveByManifest(from, ref)
}

// resolveByManifest follows #imports, a package's own name, and links to the other packages of a workspace.
func (s *snapshot) resolveByManifest(from string, ref strip.Import) string {
	condition := "import"
	if ref.IsRequire {
		condition = "require"
	}
	name, subpath := splitPackage(ref.Path)
	place, own := s.manifestFor(from)
	var files []string
	if strings.HasPrefix(name, "#") {
		files = mapped(own.Imports, ref.Path, condition)
	} else if own.Name == name && own.Exports != nil {
		files = mapped(own.Exports, subpath, condition)
	} else if folder := s.disk.linked(from, name); folder != "" {
		if place, own = s.manifestFor(path.Join(folder, manifestName)); own.Exports == nil {
			files = []string{subpath}
		} else {
			files = mapped(own.Exports, subpath, condition)
		}
	}
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return place == "" || !isRelative(file) }) {
		if found := s.findFile(from, path.Join(path.Dir(place), file)); found != "" {
			s.add(place)
			return found
		}
	}
	return ""
}

func (s *snapshot) manifestFor(file string) (place string, m manifest) {
	if place = s.nearest(file, manifestName); place == "" {
		return "", m
	}
	return place, readManifest(s.open(place))
}

// findFile completes a path as Node, TypeScript or a bundler would.
func (s *snapshot) findFile(from, target string) string {
	if found := s.withEnding(from, target); found != "" {
		return found
	}
	if f := s.open(path.Join(target, manifestName)); f != nil && readManifest(f).Main != "" {
		main := path.Join(target, readManifest(f).Main)
		if found := cmp.Or(s.withEnding(from, main), s.withEnding(from, path.Join(main, "index"))); found != "" {
			s.add(path.Join(target, manifestName))
			return found
		}
	}
	return s.withEnding(from, path.Join(target, "index"))
}

func (s *snapshot) withEnding(from, target string) string {
	var scripts, typed []string
	for _, ending := range []string{"", ".js", ".json", ".mjs", ".cjs"} {
		scripts = append(scripts, target+ending)
	}
	for _, ending := range sourcesOf[path.Ext(target)] {
		typed = append(typed, strings.TrimSuffix(target, path.Ext(target))+ending)
	}
	typed = append(typed, target+".ts", target+".tsx", target+".d.ts")
	options := slices.Concat(scripts, typed)
	if strip.IsTypeScript(from) { // what lies beside a source may be stale output
		options = slices.Concat(slices.DeleteFunc(slices.Clone(typed), strip.IsDeclarations), options)
	}
	for _, option := range options {
		if s.open(option) != nil {
			return option
		}
	}
	return ""
}

// nearest returns the file of a name in the folder of another or above it, or "".
func (s *snapshot) nearest(file, name string) string {
	for folder := path.Dir(file); path.Base(folder) != "node_modules"; folder = path.Dir(folder) {
		if s.open(path.Join(folder, name)) != nil {
			return path.Join(folder, name)
		}
		if folder == path.Dir(folder) || folder == s.top {
			break
		}
	}
	return ""
}
