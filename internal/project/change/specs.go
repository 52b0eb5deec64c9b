package change

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
	"proofmark/internal/lang/python"
	"proofmark/internal/project"
	"proofmark/internal/verify"
)

// isSpec reports whether a file judges another beside it, on either side.
func (j *judge) isSpec(file string) bool { return len(j.judgedBy(file)) > 0 }

// judgedBy returns the files that a spec judges now or, if there are none, those that it judged at BASE.
func (j *judge) judgedBy(spec string) []string {
	if !project.IsNamedAsSpec(spec) {
		return nil
	}
	now, before := project.FilesJudgedBy(spec, j.Trees.New), project.FilesJudgedBy(spec, j.Trees.Old)
	if len(now) > 0 {
		return now
	}
	return before
}

// checkSpecs applies BASE's spec of each file that the change reaches, and any spec that is new or edited.
func (j *judge) checkSpecs() error {
	files := map[string]bool{}
	for _, subject := range j.impact.Subjects {
		for _, file := range append(slices.Clone(subject.Files), cmp.Or(subject.Old, subject.New).File) {
			files[file] = true
		}
	}
	for _, edit := range j.impact.Edits {
		files[placeOf(edit).File] = true
	}
	specs := slices.DeleteFunc(slices.Clone(j.Trees.Changed), func(file string) bool { return !j.isSpec(file) || !j.isJudged(file) })
	for file := range files {
		if languages.Known(file) != nil {
			specs = append(specs, project.SpecNames(file)...)
		}
	}
	slices.Sort(specs)
	for _, spec := range slices.Compact(specs) {
		for i, file := range j.judgedBy(spec) {
			isConcerned := files[file] || project.IsPython(file) && i == 0 || slices.Contains(j.Trees.Changed, spec)
			if isConcerned && !j.settings.Excludes(file) && !j.proposal.hasApplied(spec) {
				if err := j.checkSpec(file, spec); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (j *judge) checkSpec(file, spec string) error {
	old, hadSpec := read(j.Trees.Old, spec)
	current, hasSpec := read(j.Trees.New, spec)
	isEdited, err := j.isEdited(spec, old, current, hadSpec, hasSpec)
	if err != nil {
		return err
	}
	isReplaced := hadSpec && isEdited && j.allowances.allowsFile(spec)
	if hadSpec && isEdited && !isReplaced && !j.hasClaim(&lang.Place{File: spec, Name: spec}) {
		j.add(weakened(spec, "the change "+map[bool]string{true: "edits", false: "removes"}[hasSpec]+" this spec"))
	}
	if hadSpec && !isReplaced {
		if !exists(j.Trees.New, file) {
			file = project.JudgedBy(spec, j.Trees.Old)
		}
		// An allowed subject is new code, which only the spec as it is now can judge.
		only := func(name string) bool { return j.isReached(file, name) && (!isEdited || !j.isAllowed(file, name)) }
		if err := j.applySpec(j.Trees.Old, j.successor(file), spec, only, j.named(file)); err != nil {
			return err
		}
	}
	if !hasSpec || !isEdited {
		return nil
	}
	// A spec that arrives with a change cannot vouch for a difference, unless the user has allowed it to replace BASE's.
	vouchesFor := slices.DeleteFunc(j.named(file), func(subject *lang.Affected) bool {
		return subject.Old != nil && !isReplaced && !j.allowances.subjects[subject]
	})
	return j.applySpec(j.Trees.New, file, spec, nil, vouchesFor)
}

func (j *judge) isEdited(spec, old, current string, hadSpec, hasSpec bool) (bool, error) {
	if hadSpec != hasSpec || old == current {
		return hadSpec != hasSpec, nil
	}
	if !project.IsPython(spec) {
		return true, nil // its comments may hold its types, or mark it as a spec
	}
	workspace := python.NewWorkspace(j.ctx, j.interpreter, j.Sandbox, j.Root, j.Secrets)
	defer workspace.Close()
	isSame, err := workspace.SameMeaning(spec, old, current)
	return !isSame, err
}

// named returns the subjects that a file defines on either side.
func (j *judge) named(file string) []*lang.Affected {
	return slices.DeleteFunc(slices.Concat(j.impact.Subjects, j.impact.Helpers), func(subject *lang.Affected) bool { return !isIn(file, subject) })
}

func isIn(file string, subject *lang.Affected) bool {
	return subject.Old != nil && subject.Old.File == file || subject.New != nil && subject.New.File == file
}

func definedAs(name string) func(*lang.Affected) bool {
	return func(subject *lang.Affected) bool {
		return cmp.Or(subject.Old, subject.New).Name == name || !isPython(subject) && lang.Folded(subject.Name) == lang.Folded(name)
	}
}

// isReached errs towards yes where the analysis, which lists only public names, cannot say.
func (j *judge) isReached(file, name string) bool {
	if !project.IsPython(file) {
		return len(lang.Namesakes(name, j.impact.Names)) > 0 || slices.Contains(j.impact.Names, "default")
	}
	isPrivate := strings.HasPrefix(name, "_") || strings.Contains("/"+strings.TrimSuffix(file, "__init__.py"), "/_")
	return isPrivate || len(j.named(file)) == 0 || slices.ContainsFunc(j.named(file), definedAs(name))
}

func (j *judge) isAllowed(file, name string) bool {
	return slices.ContainsFunc(j.named(file), func(subject *lang.Affected) bool { return definedAs(name)(subject) && j.allowances.subjects[subject] })
}

// successor returns the file that has taken the place of one that is gone.
func (j *judge) successor(file string) string {
	for _, subject := range j.named(file) {
		if !exists(j.Trees.New, file) && subject.New != nil {
			return subject.New.File
		}
	}
	return file
}

func (j *judge) applySpec(tree, file, spec string, only func(string) bool, vouchesFor []*lang.Affected) error {
	if !exists(j.Trees.New, file) {
		return nil // each of its public names is reported as gone
	}
	request := j.requestFor(file)
	request.Candidate, request.Spec, request.Only = filepath.Join(j.Trees.New, file), filepath.Join(tree, spec), only
	result, err := verify.Check(j.ctx, request)
	if err != nil && j.ctx.Err() == nil {
		// A spec that does not parse is no reason to keep the rest of the verdict back.
		j.add(verdict.Claim{
			Subject: spec, File: spec, Name: string(verdict.KindSpec), Kind: verdict.KindSpec, Method: verdict.Static,
			Status: verdict.Unresolved, Reason: err.Error(),
		})
		return nil
	}
	if err != nil {
		return err
	}
	for _, claim := range result.Claims {
		if tree == j.Trees.New && exists(j.Trees.Old, spec) {
			claim.Name += " (as edited)"
		}
		j.add(claim)
		isSettled := claim.Kind.General() && claim.Status.Reaches(verdict.Verified) || claim.Status == verdict.Failed
		if subject := standingFor(claim.Subject, vouchesFor); subject != nil && isSettled {
			j.specified[subject] = true
		}
	}
	j.note(result.Runtime, result.Recipe.Found, result.Packages, result.Tools["z3"])
	return nil
}

// standingFor prefers the very name to one that only folds alike, as the check did.
func standingFor(name string, subjects []*lang.Affected) *lang.Affected {
	at := slices.IndexFunc(subjects, func(subject *lang.Affected) bool { return subject.Name == name && definedAs(name)(subject) })
	if at < 0 {
		at = slices.IndexFunc(subjects, definedAs(name))
	}
	if at < 0 {
		return nil
	}
	return subjects[at]
}

// requestFor returns the request with what is particular to a file.
func (j *judge) requestFor(file string) verify.Request {
	request := j.Request.Request
	if relative, absolute, isSet := j.settings.Tolerance(file); isSet {
		request.Settings.RelTol, request.Settings.AbsTol = relative, absolute
	}
	if j.EarlierFor != nil {
		request.Earlier = j.EarlierFor(file)
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.report.Recipe.Earlier = withWitnesses(j.report.Recipe.Earlier, request.Earlier)
	return request
}

// note keeps what a check or a comparison found besides its claims.
func (j *judge) note(runtime string, found []verdict.Witness, packages map[string]string, solver string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	// A port's check names both of its runtimes.
	if !slices.ContainsFunc(slices.Collect(maps.Keys(j.runtimes)), func(known string) bool { return strings.Contains(known, runtime) }) && runtime != "" {
		maps.DeleteFunc(j.runtimes, func(known string, _ bool) bool { return strings.Contains(runtime, known) })
		j.runtimes[runtime] = true
	}
	j.report.Recipe.Found = withWitnesses(j.report.Recipe.Found, found)
	if j.report.Packages == nil {
		j.report.Packages = map[string]string{}
	}
	if maps.Copy(j.report.Packages, packages); solver != "" {
		j.report.Tools["z3"] = solver
	}
}

func withWitnesses(known, more []verdict.Witness) []verdict.Witness {
	for _, witness := range more {
		if !slices.ContainsFunc(known, func(other verdict.Witness) bool {
			return other.Statement == witness.Statement && slices.Equal(other.Arguments, witness.Arguments)
		}) {
			known = append(known, witness)
		}
	}
	return known
}
