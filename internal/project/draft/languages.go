package draft

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/project/patch"
	"proofmark/internal/verify"
)

// standInStem names the candidate of a spec that is examined apart from its target.
const standInStem = "proofmark_stand_in"

// IsPython reports whether a file is taken for Python.
func IsPython(file string) bool { return languages.Of(file) == python.Language() }

// IsPort reports whether the file is judged by a spec in another language.
func (t Target) IsPort() bool { return languages.Of(t.File).Family != languages.Of(t.Spec).Family }

// Expect says what patches will be for, and so which languages they may be in. A target with no spec will get one in Python.
// Its error is a *lang.Unavailable if this machine cannot run one of the others.
func (d *Draft) Expect(ctx context.Context, targets []Target) (err error) {
	for _, target := range targets {
		if d.interpreter == nil && IsPython(target.Spec) {
			if d.interpreter, err = python.FindFor(ctx, d.request.Sandbox, d.request.Python, d.request.Root); err != nil {
				return err
			}
		}
		if err := languages.MayJudge(target.Spec, target.File); err != nil {
			return err
		}
		language := languages.Of(target.File)
		if slices.Contains(d.languages, language) {
			continue
		}
		if d.languages = append(d.languages, language); !IsPython(target.File) {
			if err := d.tryToolchain(ctx, language); err != nil {
				return err
			}
		}
	}
	return nil
}

// tryToolchain finds out before a model is paid that its code could not be run.
func (d *Draft) tryToolchain(ctx context.Context, language *lang.Language) error {
	name := standInStem + language.Extensions[0]
	site := lang.Site{Sandbox: d.request.Sandbox, Root: d.request.Root, Sealed: d.request.Sealed}
	workspace, err := languages.Open(ctx, site, lang.Origin{Candidate: lang.Entry{Path: name, Text: new(languages.AuthorOf(name).Sample)}})
	if err == nil {
		workspace.Close()
	}
	if missing, is := errors.AsType[*lang.Unavailable](err); is {
		return missing
	}
	return ctx.Err() // anything else will show in a check, with the real files
}

// Languages returns those of the files that are to be written.
func (d *Draft) Languages() []*lang.Language { return d.languages }

func (d *Draft) isInLanguage(file string) bool {
	known := languages.Known(file)
	return known != nil && slices.ContainsFunc(d.languages, func(language *lang.Language) bool { return language.Family == known.Family })
}

// Blank returns a version of a file that defines nothing, and fits the sources beside it.
func (d *Draft) Blank(file string) string {
	if IsPython(file) {
		return ""
	}
	model := new("")
	for _, other := range slices.Concat([]string{file}, d.listing.Files) {
		if path.Dir(other) == path.Dir(file) && path.Ext(other) == path.Ext(file) && !isTest(other) && d.Original(other) != nil {
			model = d.Original(other)
			break
		}
	}
	return languages.AuthorOf(file).Blank(*model)
}

// standIn returns a target whose file is in the spec's language, and has the spec's neighbours. Whether a spec is faulty
// or weak does not depend on the language that will be held to it, and a lazy copy of a reference needs what that needs.
func standIn(target Target) Target {
	name := standInStem + path.Ext(target.Spec)
	switch {
	case IsPython(target.File):
	case target.IsPort():
		target.File = path.Join(path.Dir(target.File), standInStem+".py")
	case filepath.IsAbs(target.Spec):
		target.File = path.Join(standInStem, name)
	case path.Dir(target.Spec) != path.Dir(target.File):
		target.File = path.Join(path.Dir(target.Spec), name)
	}
	return target
}

// survey examines a spec against an empty stand-in, and reports on it as the target's.
func (d *Draft) survey(ctx context.Context, target Target) (*verify.Survey, error) {
	against := standIn(target)
	if err := d.apply(patch.Patch{{Path: against.File, New: d.Blank(against.File)}}); err != nil {
		return nil, err
	}
	survey, err := verify.SurveySpec(ctx, d.requestFor(against))
	if err != nil {
		return nil, err
	}
	rename := strings.NewReplacer(against.File, target.File, path.Base(against.File), path.Base(target.File)).Replace
	for i := range survey.Report.Claims {
		claim := &survey.Report.Claims[i]
		claim.Subject, claim.File, claim.Reason = rename(claim.Subject), rename(claim.File), rename(claim.Reason)
	}
	return survey, nil
}

// spelling returns the names that the patched file of a spec gives its functions.
func (d *Draft) spelling(spec *Spec) (names []string) {
	content, err := d.new.ReadFile(spec.File)
	if err != nil || IsPython(spec.File) {
		return spec.Functions
	}
	defined := slices.Collect(maps.Keys(languages.AuthorOf(spec.File).Definitions(string(content))))
	for _, function := range spec.Functions {
		if found := lang.Namesakes(function, defined); len(found) == 1 {
			function = found[0]
		}
		names = append(names, function)
	}
	return names
}
