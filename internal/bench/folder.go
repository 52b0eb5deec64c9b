package bench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang/languages"
)

const maxArchiveBytes = 1 << 20

// eachArchive visits the .txtar files of a folder in order of name. An error of visit goes on from the file's name.
func eachArchive(files fs.FS, folder string, visit func(name string, archive *txtar.Archive) error) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return fmt.Errorf("cannot read %s (%w); name a folder of .txtar tasks", folder, errors.Unwrap(err))
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) != ".txtar" })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no .txtar file; name a folder of tasks", folder)
	}
	for _, entry := range entries {
		archive, err := readArchive(files, entry.Name())
		if err == nil {
			err = visit(strings.TrimSuffix(entry.Name(), ".txtar"), archive)
		}
		if err != nil {
			return fmt.Errorf("%s %w", filepath.Join(folder, entry.Name()), err)
		}
	}
	return nil
}

func readArchive(files fs.FS, name string) (*txtar.Archive, error) {
	if info, err := fs.Stat(files, name); err == nil && (!info.Mode().IsRegular() || info.Size() > maxArchiveBytes) {
		return nil, fmt.Errorf("is not a file of at most %d MiB; move it out of the folder", maxArchiveBytes>>20)
	}
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, fmt.Errorf("cannot be read (%w); check that it exists and may be read", errors.Unwrap(err))
	}
	return txtar.Parse(text), nil
}

// ReadFolder returns the cases of a folder that is laid out as the built-in corpus is.
func ReadFolder(folder string) ([]Case, error) { return casesIn(os.DirFS(folder), folder) }

func casesIn(files fs.FS, folder string) (cases []Case, err error) {
	err = eachArchive(files, folder, func(name string, archive *txtar.Archive) error {
		c, err := plantedCase(name, archive)
		cases = append(cases, c)
		return err
	})
	return cases, err
}

// field returns the words after a name on a line of an archive's comment.
func field(archive *txtar.Archive, name string) []string {
	for line := range strings.Lines(string(archive.Comment)) {
		if rest, is := strings.CutPrefix(line, name+":"); is {
			return strings.Fields(rest)
		}
	}
	return nil
}

func isSourceNamed(file, stem string) bool {
	return languages.Known(file) != nil && file == stem+path.Ext(file)
}

func plantedCase(name string, archive *txtar.Archive) (Case, error) {
	family, _, _ := strings.Cut(name, "_")
	c, wanted, command := Case{Name: name, Family: family, Others: map[string]string{}}, field(archive, "want"), field(archive, "run")
	switch {
	case len(wanted) > 0 && wanted[0] == string(verdict.Failed):
		c.Label = Wrong
	case slices.Contains(wanted, string(verdict.Verified)) || slices.Contains(wanted, string(verdict.Proven)):
		c.Label = Right
	default:
		return c, errors.New(`has no label; begin it with the line "want: FAILED" or "want: VERIFIED"`)
	}
	c.Options.Partial, c.Options.IgnoreMutation = slices.Contains(command, "--partial"), slices.Contains(command, "--ignore-mutation")
	for _, file := range archive.Files {
		switch {
		case !filepath.IsLocal(file.Name):
			return c, fmt.Errorf("has the file %q, which would lie outside its folder; rename it", file.Name)
		case c.CandidateFile == "" && isSourceNamed(file.Name, candidateStem):
			c.CandidateFile, c.Candidate = file.Name, string(file.Data)
		case c.SpecFile == "" && isSourceNamed(file.Name, specStem):
			c.SpecFile, c.Spec = file.Name, string(file.Data)
		default:
			c.Others[file.Name] = string(file.Data)
		}
	}
	if c.CandidateFile == "" || c.SpecFile == "" {
		return c, fmt.Errorf("is not a case; give it the files %s and %s, with the extensions of their languages", candidateStem, specStem)
	}
	return c, nil
}

// files returns all of a case's, by name.
func (c Case) files() map[string]string {
	files := map[string]string{c.candidateFile(): c.Candidate, c.specFile(): c.Spec}
	maps.Copy(files, c.Others)
	return files
}

func (c Case) candidateFile() string { return cmp.Or(c.CandidateFile, candidateStem+".py") }
func (c Case) specFile() string      { return cmp.Or(c.SpecFile, specStem+".py") }

// NeedsPython reports whether its spec is in Python, as that of a Python candidate is.
func (c Case) NeedsPython() bool { return path.Ext(c.specFile()) == ".py" }
