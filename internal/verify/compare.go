package verify

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/languages"
)

// Comparison asks whether some names of one module do what they did at BASE. Its Request has Trees and no files.
type Comparison struct {
	Request
	Subjects []*lang.Affected // defined in one file on each side
	// Recording is how BASE's tests called them.
	Recording value.Value
	// Allowed are edits whose differences are meant. A difference that goes away with them does not count.
	Allowed []*lang.Edit
	// Restored is a tree like the new one without those edits, for a language whose Workspace is no Restorer.
	Restored string
	// ByName says that callers may pass arguments by the names of their parameters.
	ByName bool
	// Brief is for callers of code that has had a full search of its own.
	Brief bool
}

// Compared is what became of one name.
type Compared struct {
	// Claim is FAILED for any difference. It is nil if the two versions could not be compared.
	Claim *verdict.Claim
	// Obstacle says why they could not.
	Obstacle string
	// Unused says, for each member of a class that could not be called, why not.
	Unused map[string]string
	// Excused counts the inputs that differ only because of an allowed edit.
	Excused int
}

// Versions is what a Comparison found.
type Versions struct {
	Subjects map[*lang.Affected]Compared
	Reached  []lang.Line // the changed lines that some call ran
	Found    []verdict.Witness
	Runtime  string
	Packages map[string]string
	Solver   string // its version, if it ran
}

// Compare runs a comparison. An error means that it could not run at all.
func Compare(ctx context.Context, comparison Comparison) (*Versions, error) {
	first := comparison.Subjects[0]
	comparison.Spec, comparison.Candidate = first.Old.File, cmp.Or(first.New, first.Old).File
	workspace, err := comparison.open(ctx, comparison.Trees.New)
	if err != nil {
		return nil, err
	}
	defer workspace.Close()
	s := newSession(ctx, comparison.Request, workspace)
	defer s.close()
	s.change = &change{Comparison: &comparison, excused: map[string]int{}}
	if restorer, can := workspace.(lang.Restorer); can && len(comparison.Allowed) > 0 {
		var others []*lang.Edit
		for _, subject := range comparison.Subjects {
			others = append(others, subject.Edits...)
		}
		others = slices.DeleteFunc(others, func(edit *lang.Edit) bool { return slices.Contains(comparison.Allowed, edit) })
		if s.change.restored, err = restorer.Restored(comparison.Allowed, others); err != nil {
			return nil, err
		}
	} else if comparison.Restored != "" {
		restored, err := comparison.open(ctx, comparison.Restored)
		if err != nil {
			return nil, err
		}
		defer restored.Close()
		if program, _ := restored.Sides(); program.Problem() == nil {
			s.change.restored = program
		}
	}
	if err := s.run(); err != nil {
		return nil, err
	}
	versions := &Versions{Subjects: map[*lang.Affected]Compared{}, Found: s.found, Runtime: workspace.Runtime(), Packages: workspace.Packages()}
	for _, subject := range comparison.Subjects {
		versions.Subjects[subject] = s.compared(subject)
	}
	versions.Reached = s.reachedLines()
	if s.solver != nil {
		versions.Solver = s.solver.Version()
	}
	return versions, nil
}

// open freezes the old version, and the new one as some tree has it.
func (c *Comparison) open(ctx context.Context, tree string) (lang.Workspace, error) {
	site, trees := c.site(), *c.Trees
	site.Trees, trees.New = &trees, tree
	return languages.Open(ctx, site, lang.Origin{
		Candidate: lang.Entry{Path: filepath.Join(tree, c.Candidate)}, Spec: lang.Entry{Path: filepath.Join(trees.Old, c.Spec)}, Subjects: c.Subjects,
	})
}

// reachedLines leaves out a line with a conditional expression unless both of its arms ran.
func (s *session) reachedLines() (lines []lang.Line) {
	isMissed := map[lang.Line]bool{}
	for branch, line := range s.candidate.Marks() {
		isMissed[line] = isMissed[line] || !s.branches.covered[branch]
	}
	for line, missed := range isMissed {
		if !missed {
			lines = append(lines, line)
		}
	}
	return lines
}

// change is the part of a session whose oracle is the candidate's old version.
type change struct {
	*Comparison
	restored  lang.Program // the new version without the allowed edits
	runner    *lang.Runner // of that
	excused   map[string]int
	unsettled []string // subjects with a difference that was seen and could not be confirmed
}

// wanted is what BASE's worker must be told besides its program.
func (c *change) wanted() lang.Request {
	subjects := value.Of(value.List)
	for _, subject := range c.Subjects {
		var members, leftOut []string
		for member, edits := range subject.Members {
			if slices.ContainsFunc(edits, func(edit *lang.Edit) bool { return !slices.Contains(c.Allowed, edit) }) {
				members = append(members, member)
			} else if len(edits) > 0 && member != "__init__" {
				leftOut = append(leftOut, member)
			}
		}
		slices.Sort(members)
		subjects.Items = append(subjects.Items, lang.Request{
			"name": value.OfStr(subject.Name), "members": value.OfStrs(members), "left_out": value.OfStrs(leftOut),
			"sharers": value.OfStrs(subject.Sharers), "remembers": value.OfBool(subject.Remembers),
		}.Value())
	}
	return lang.Request{"subjects": subjects, "recording": c.Recording}
}

// maxLiteral is the longest text that could be a key.
const maxLiteral = 200

// maxBesideKeys other constants are kept once some keys are known to differ, or a large table's would crowd those out.
const maxBesideKeys = 32

// withLiterals adds those with which the edits that some functions reach fill variables. Outside a comparison there are none.
func (c *change) withLiterals(functions []string, found []value.Value) []value.Value {
	var keys []value.Value
	for i := 0; c != nil && i < len(c.Subjects); i++ {
		if !slices.Contains(functions, c.Subjects[i].Name) {
			continue
		}
		for _, edit := range c.Subjects[i].Edits {
			keys = append(keys, edit.Keys...)
			for _, text := range edit.Texts {
				if len(text) <= maxLiteral && utf8.ValidString(text) {
					found = append(found, value.OfStr(text))
				}
			}
			for _, number := range edit.Numbers {
				found = append(found, value.OfInt(number))
			}
		}
	}
	if len(keys) > 0 {
		return append(keys, found[:min(len(found), maxBesideKeys)]...)
	}
	return found
}

// inTermsOfVersions rewords what was said of a spec.
var inTermsOfVersions = strings.NewReplacer(
	"the spec's", "the old version's", "the spec", "the old version", "the oracle", "the old version", "the candidate", "the new version")

func (s *session) compared(subject *lang.Affected) Compared {
	result := Compared{Excused: s.change.excused[subject.Name]}
	claims := s.claimsOf(subject.Name)
	if s.described == nil {
		claims = s.claims // the module did not load
	} else if at := slices.IndexFunc(s.described.Subjects, func(x *lang.Subject) bool { return x.Name == subject.Name }); at >= 0 {
		result.Unused = s.described.Subjects[at].Unused
	}
	if len(claims) == 0 {
		claims = []*verdict.Claim{{Status: verdict.Unresolved, Reason: "it is no function that can be called"}}
	}
	claim := *claims[0]
	claim.Subject, claim.Spec, claim.Obstacle = subject.Name, nil, nil
	claim.Reason, claim.Cure, claim.Scope = inTermsOfVersions.Replace(claim.Reason), inTermsOfVersions.Replace(claim.Cure), inTermsOfVersions.Replace(claim.Scope)
	if place := cmp.Or(subject.New, subject.Old); claim.Kind != verdict.KindLoads || claim.Line == 0 {
		claim.File, claim.Line = place.File, place.Line
	}
	isGone := s.described != nil && s.unusable == nil && s.functions.Get(subject.Name).Kind == value.None && (subject.New == nil || claim.Kind == verdict.KindLoads)
	switch {
	case s.unusable != nil: // the old version was imported, so this is the change's doing
		claim = *s.cannotCall(subject.Name)
		claim.Reason = inTermsOfVersions.Replace(claim.Reason)
	case isGone && subject.Import == "":
		result.Obstacle = cmp.Or(claim.Reason, "the new version cannot be called")
		return result
	case isGone:
		claim = goneClaim(subject)
	case claim.Status == verdict.Failed:
		claim.Name, claim.Kind, claim.Reason = string(verdict.KindUnchanged), verdict.KindUnchanged, claims[0].Reason
	case s.isEvidence(&claim):
		claim.Name, claim.Kind = string(verdict.KindUnchanged), verdict.KindUnchanged
	case strings.Contains(claim.Reason, lang.Broke): // a fault of ours is never left for the tests to make good
		claim.Kind, claim.Status = verdict.KindUnchanged, verdict.Unresolved
	default:
		result.Obstacle = cmp.Or(claim.Reason, "it was not run")
		return result
	}
	result.Claim = &claim
	return result
}

// isEvidence reports whether a comparison showed anything. The lines that ran in one that did not count for nothing.
func (s *session) isEvidence(claim *verdict.Claim) bool {
	return claim.Status == verdict.Verified || claim.Status == verdict.Failed || claim.Status == verdict.Supported && claim.Cure == "" ||
		slices.Contains(s.change.unsettled, claim.Subject)
}

func goneClaim(subject *lang.Affected) verdict.Claim {
	return verdict.Claim{
		Subject: subject.Name, File: subject.Old.File, Name: string(verdict.KindUnchanged), Kind: verdict.KindUnchanged,
		Status: verdict.Failed, Method: verdict.Differential, Scope: "the public names of " + subject.Module,
		Reason:         fmt.Sprintf("`%s` worked, now raises `%s`", subject.Import, subject.ImportFailure),
		Counterexample: &verdict.Counterexample{Call: subject.Import, Expected: "the " + string(subject.Sort), Got: "raises " + subject.ImportFailure, Setup: []string{}, Before: []string{}},
	}
}

const (
	maxQuoted = 70
	leftAs    = "arguments left as "
)

// fromDifference drops the start that two long outcomes share, if quoting them would show nothing else.
func fromDifference(expected, got string) (string, string) {
	shared := 0
	for shared < min(len(expected), len(got)) && expected[shared] == got[shared] {
		shared++
	}
	if shared < maxQuoted-4 || max(len(expected), len(got)) <= maxQuoted || expected == got {
		return expected, got
	}
	lead := ""
	if strings.HasPrefix(got, leftAs) {
		lead = leftAs
	}
	rest := func(text string) string { return lead + "... " + strings.ToValidUTF8(text[shared-maxQuoted/3:], "") }
	return rest(expected), rest(got)
}

// tell says in one sentence how a call's outcome has changed.
func tell(example *verdict.Counterexample, how manner, verbs []lang.Verb) string {
	quoted := func(text string) string {
		if len(text) > maxQuoted {
			text = strings.ToValidUTF8(text[:maxQuoted-4], "") + " ..."
		}
		return "`" + text + "`"
	}
	expected, got := example.Expected, example.Got
	if !slices.ContainsFunc(verbs, func(verb lang.Verb) bool { return strings.HasPrefix(got, verb.Present) }) {
		expected, got = fromDifference(expected, got)
	}
	phrase := func(outcome, returned, left string, tense func(lang.Verb) string) string {
		for _, verb := range verbs {
			if exception, isRaised := strings.CutPrefix(outcome, verb.Present); isRaised && verb.Class != "" {
				return tense(verb)
			} else if class, _, _ := strings.Cut(exception, ":"); isRaised && strings.HasPrefix(class, " ") {
				return tense(verb) + " " + quoted(class[1:])
			}
		}
		if arguments, isLeft := strings.CutPrefix(outcome, leftAs); isLeft {
			return left + " " + quoted(arguments)
		}
		return returned + " " + quoted(outcome)
	}
	now := phrase(got, "returns", "leaves them as", func(verb lang.Verb) string { return verb.Present })
	if how == crashed || how == endless {
		now = "fails: " + example.Got
	}
	was := phrase(expected, "returned", "left its arguments as", func(verb lang.Verb) string { return verb.Past })
	sentence := fmt.Sprintf("%s %s, now %s", quoted(example.Call), was, now)
	switch earlier := len(example.Before); {
	case earlier > 3:
		return fmt.Sprintf("after %d calls, %s", earlier, sentence)
	case earlier > 0:
		return "after " + quoted(strings.Join(example.Before, "; ")) + ", " + sentence
	default:
		return sentence
	}
}
