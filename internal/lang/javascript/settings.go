package javascript

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/javascript/strip"
)

const (
	manifestName = "package.json"
	maxExtends   = 8
)

// manifest is what a package.json says of how its files are found and loaded.
type manifest struct {
	Name, Type, Main string
	Exports, Imports json.RawMessage
}

func readManifest(f *frozen.File) (m manifest) {
	_ = json.Unmarshal([]byte(f.Text), &m) // what is malformed says nothing
	return m
}

// tsconfig is what matters here of a tsconfig.json and of those that it extends.
type tsconfig struct {
	options map[string]json.RawMessage // that change what TypeScript means
	baseURL string
	paths   map[string][]string
	folder  string // of the file that has paths
}

func (c *tsconfig) raw() string {
	text, _ := json.Marshal(map[string]any{"compilerOptions": c.options})
	return string(text)
}

// tsconfigFor reads the settings of a file, and freezes them along with it.
func (s *snapshot) tsconfigFor(file string) *tsconfig {
	name := "tsconfig.json"
	if !strip.IsTypeScript(file) {
		name = "jsconfig.json"
	}
	found := s.nearest(file, name)
	if s.tsconfigs[found] == nil {
		s.tsconfigs[found] = &tsconfig{options: map[string]json.RawMessage{}}
		s.readTsconfig(s.tsconfigs[found], found, maxExtends)
	}
	return s.tsconfigs[found]
}

func (s *snapshot) readTsconfig(into *tsconfig, name string, depth int) {
	if name == "" || depth == 0 || s.open(name) == nil {
		return
	}
	var read struct {
		Extends         json.RawMessage
		CompilerOptions map[string]json.RawMessage
	}
	text, _ := hujson.Standardize([]byte(s.add(name).source()))
	_ = json.Unmarshal(text, &read)
	bases := []string{""}
	if json.Unmarshal(read.Extends, &bases[0]) != nil {
		_ = json.Unmarshal(read.Extends, &bases)
	}
	for _, base := range slices.DeleteFunc(bases, func(base string) bool { return !isRelative(base) }) {
		s.readTsconfig(into, path.Join(path.Dir(name), strings.TrimSuffix(base, ".json")+".json"), depth-1)
	}
	for option, setting := range read.CompilerOptions {
		switch option {
		case "experimentalDecorators", "useDefineForClassFields", "target", "verbatimModuleSyntax":
			into.options[option] = setting
		case "baseUrl":
			_ = json.Unmarshal(setting, &into.baseURL)
			into.baseURL = path.Join(path.Dir(name), into.baseURL)
		case "paths":
			into.paths, into.folder = nil, path.Dir(name)
			_ = json.Unmarshal(setting, &into.paths)
		}
	}
}

// bestPattern returns the key that matches a name, by its longest start, and what the key's * stands for.
func bestPattern[V any](table map[string]V, name string) (key, star string) {
	if _, isExact := table[name]; isExact {
		return name, ""
	}
	for _, pattern := range slices.Sorted(maps.Keys(table)) {
		start, end, hasStar := strings.Cut(pattern, "*")
		rest, starts := strings.CutPrefix(name, start)
		if middle, ends := strings.CutSuffix(rest, end); hasStar && starts && ends && len(start) >= strings.Index(key, "*") {
			key, star = pattern, middle
		}
	}
	return key, star
}

// mapped returns the files that a manifest's exports or imports give for a subpath, the preferred first.
func mapped(field json.RawMessage, subpath, condition string) []string {
	var table map[string]json.RawMessage
	_ = json.Unmarshal(field, &table)
	key, star := bestPattern(table, subpath)
	if key != "" {
		field = table[key]
	} else if subpath != "." {
		return nil
	}
	found := targets(field, condition)
	for i := range found {
		found[i] = strings.ReplaceAll(found[i], "*", star)
	}
	return found
}

// targets follows conditions in the order in which they are written.
func targets(field json.RawMessage, condition string) (found []string) {
	decoder := json.NewDecoder(bytes.NewReader(field))
	first, _ := decoder.Token()
	if target, isText := first.(string); isText {
		return []string{target}
	}
	for first != nil && decoder.More() {
		var key json.Token = "default"
		if first == json.Delim('{') {
			key, _ = decoder.Token()
		}
		var inner json.RawMessage
		if decoder.Decode(&inner) != nil {
			break
		}
		if key == "default" || key == "node" || key == condition {
			found = append(found, targets(inner, condition)...)
		}
	}
	return found
}
