package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/skim"
)

// SpecSuffix ends the name of a Python spec, which judges NAME in any language.
const SpecSuffix = specMark + ".py"

const (
	specMark    = "_spec"
	initialiser = "__init__.py"
)

var importsProofmark = regexp.MustCompile(`(?m)^(from|import)[ \t]+proofmark\b`)

// Pair is a file and its spec, each named from the root with slashes.
type Pair struct{ File, Spec string }

// Specs is what became of a project's files that are named as specs.
type Specs struct {
	Pairs []Pair
	// Orphans say that they are specs, and have lost their files.
	Orphans []string
	// PassedOver export functions, and lie beside a file that exports none of them.
	PassedOver []string
}

// Specs finds the specs among a project's files, which are sorted.
func (p *Project) Specs(files []string) (found Specs) {
	for _, spec := range files {
		if !IsNamedAsSpec(spec) || p.Settings.Excludes(spec) || IsSetAside(spec) {
			continue
		}
		judged := FilesJudgedBy(spec, p.Root)
		for _, file := range judged {
			_, isListed := slices.BinarySearch(files, file) // one that git ignores is some compiler's output
			if (isListed || len(judged) == 1 || IsPython(file)) && !p.Settings.Excludes(file) && !IsSetAside(file) {
				found.Pairs = append(found.Pairs, Pair{file, spec})
			}
		}
		if len(judged) > 0 || p.Settings.Excludes(JudgedBy(spec, p.Root)) {
			continue
		}
		switch own := outlineOf(filepath.Join(p.Root, spec)); {
		case own.IsMarked, IsPython(spec) && importsProofmark.MatchString(sourceOf(filepath.Join(p.Root, spec))):
			found.Orphans = append(found.Orphans, spec)
		case len(own.Functions) > 0 && len(namesakesOf(spec, p.Root)) > 0:
			found.PassedOver = append(found.PassedOver, spec)
		}
	}
	return found
}

// IsPython goes by a file's extension.
func IsPython(file string) bool { return languages.Known(file) == languages.Named("python") }

// IsSetAside reports whether a file, named from the root with slashes, is source in a folder that Go's and Node's own tools pass by.
func IsSetAside(file string) bool {
	return languages.Known(file) != nil && !IsPython(file) && slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return folder == "node_modules" || folder == "vendor" || folder == "testdata"
	})
}

// IsNamedAsSpec holds for Jasmine's tests too. FilesJudgedBy tells them apart.
func IsNamedAsSpec(file string) bool {
	return languages.Known(file) != nil && strings.HasSuffix(stemOf(file), specMark)
}

// FilesJudgedBy lists the files of a tree that a spec judges, Python first. It is empty for a file that is only named as a spec.
func FilesJudgedBy(spec, tree string) []string {
	files := namesakesOf(spec, tree)
	if len(files) == 0 || IsPython(spec) {
		return files
	}
	// One that cannot be read is never passed over.
	own, isUnread := outlineOf(filepath.Join(tree, spec)), sourceOf(filepath.Join(tree, spec)) == "" && !isEmptyOrAbsent(filepath.Join(tree, spec))
	if isUnread || slices.ContainsFunc(files, func(file string) bool { return own.IsReferenceFor(outlineOf(filepath.Join(tree, file))) }) {
		return files
	}
	return nil
}

// namesakesOf lists the files that a spec of some name could judge. As for an import, the package NAME comes before NAME.py.
func namesakesOf(spec, tree string) (files []string) {
	if !IsNamedAsSpec(spec) {
		return nil
	}
	stem := strings.TrimSuffix(stemOf(spec), specMark)
	for _, language := range languages.All() {
		if !languages.CanJudge(languages.Of(spec), language) {
			continue
		}
		for _, extension := range language.Extensions {
			file := stem + extension
			if IsPython(file) && exists(filepath.Join(tree, stem, initialiser)) {
				file = stem + "/" + initialiser
			}
			if info, err := os.Lstat(filepath.Join(tree, file)); err == nil && (!info.IsDir() || IsPython(file)) { // chart.js may be a folder
				files = append(files, file)
			}
		}
	}
	return files
}

// JudgedBy names the first file of a tree that a spec could judge. If there is none, it is NAME in the spec's language.
func JudgedBy(spec, tree string) string {
	if files := namesakesOf(spec, tree); len(files) > 0 {
		return files[0]
	}
	return strings.TrimSuffix(stemOf(spec), specMark) + filepath.Ext(spec)
}

// SpecNames returns the names that a file's spec may have: with its own extension, with the others of its family, and in Python.
func SpecNames(file string) []string {
	stem, own := stemOf(file)+specMark, languages.Of(file)
	var names []string
	if languages.Known(file) != nil {
		names = append(names, stem+filepath.Ext(file))
	}
	for _, language := range slices.Backward(languages.All()) {
		for _, extension := range language.Extensions {
			if languages.CanJudge(language, own) && !slices.Contains(names, stem+extension) {
				names = append(names, stem+extension)
			}
		}
	}
	if folder, isPackage := strings.CutSuffix(filepath.ToSlash(file), "/"+initialiser); isPackage {
		names = append(names, folder+SpecSuffix)
	}
	return names
}

// SpecsOf lists the specs that judge a file of a tree. One that exists but cannot be read is still named.
func SpecsOf(file, tree string) []string {
	return slices.DeleteFunc(SpecNames(file), func(spec string) bool {
		return !exists(filepath.Join(tree, spec)) || !IsPython(spec) && len(FilesJudgedBy(spec, tree)) == 0
	})
}

// SpecBeside names the first spec that belongs to a file by convention, or is empty if there is none.
func SpecBeside(file string) string {
	if specs := SpecsOf(file, ""); len(specs) > 0 {
		return specs[0]
	}
	return ""
}

func stemOf(file string) string { return strings.TrimSuffix(file, filepath.Ext(file)) }

func outlineOf(path string) skim.Outline {
	if IsPython(path) {
		return skim.Outline{}
	}
	return skim.Of(languages.Of(path), sourceOf(path))
}

// sourceOf is empty for what no check could read.
func sourceOf(path string) string {
	file, err := frozen.NewReader(lang.Site{}).Read(path)
	if err != nil {
		return ""
	}
	return file.Text
}

func isEmptyOrAbsent(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Size() == 0
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
