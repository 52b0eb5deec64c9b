package lean

import (
	"maps"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// A submission is the part of a submitted tree that counts.
type submission struct {
	files  Files
	faults []fault
	notes  []string
	joint  []string // the specs of its joint claim
}

// A fault is a reason to refuse a whole submission.
type fault struct {
	rule         string
	at           verdict.Position
	reason, cure string
	undecided    bool // a limit was reached, which shows nothing
}

// The rules that a submission can break. Each is a gate in the report.
const (
	ruleSources = "sources"
	ruleBuild   = "build"
	ruleWrites  = "build-time writes"
	ruleKernel  = "kernel replay"
	ruleFrozen  = "frozen declarations"
	ruleTests   = "tests"
)

func (s *submission) refuse(file string, line int, reason, cure string) {
	s.faults = append(s.faults, fault{rule: ruleSources, at: verdict.Position{File: file, Line: line}, reason: reason, cure: cure})
}

func (b *Base) admit(given Files) *submission {
	s := &submission{files: Files{}}
	if b.vero != nil {
		b.admitSlots(s, given)
	} else {
		b.admitModules(s, given)
	}
	for _, name := range []string{tomlLakefile, leanLakefile, pinFile} {
		if text, ok := given[name]; ok && text != b.files[name] {
			s.notes = append(s.notes, "the submission's "+name+" is not the base's, and was not used")
		}
	}
	return s
}

// admitModules takes the submission's modules, and all else from the base.
func (b *Base) admitModules(s *submission, given Files) {
	for name, text := range b.files {
		if !strings.HasSuffix(name, ".lean") || name == leanLakefile {
			s.files[name] = text
		}
	}
	for _, m := range b.lakefile.modules(given) {
		s.files[m.file] = given[m.file]
	}
	for _, name := range given.names() {
		_, isOld := b.files[name]
		if module, ok := moduleName(name, "."); ok && !isOld && b.isLibraryModule(module) {
			s.refuse(name, 1, name+" has the name of the library module "+module, "move it under the project's own name")
		}
	}
	for _, step := range b.build.steps {
		if _, ok := s.files[step.file]; !ok {
			s.refuse(step.file, 1, step.file+" is in the base, and missing from the submission", "put it back")
		}
	}
}

// admitSlots pastes the text of the submission's slots into the base.
func (b *Base) admitSlots(s *submission, given Files) {
	s.files = maps.Clone(b.files)
	slotted := slices.Concat(b.vero.implFiles(), b.vero.proofFiles())
	for _, file := range slotted {
		texts, err := given.slotTexts(file)
		if err != nil {
			s.refuse(file, 1, err.Error(), "")
		}
		_ = s.files.rewriteSlots(file, func(slot Slot, original string) string { // the base's markers were read before
			text, isGiven := texts[slot]
			switch {
			case !isGiven || text == "":
				return original
			case b.vero.isEditable(slot):
				return text
			case b.vero.mode == Proof && !sameCode(text, original):
				_, line, _ := given.Slot(slot)
				s.refuse(file, line, "the submission edits the reference code, which is frozen in mode proof", "restore it, or use --mode codeproof")
			}
			return original
		})
		if _, ok := given[file]; ok && err == nil && slices.Contains(b.vero.proofFiles(), file) {
			s.files.alignWith(given, file)
		}
	}
	for _, file := range given.names() {
		if text, isOld := b.files[file]; strings.HasSuffix(file, ".lean") && !slices.Contains(slotted, file) && (!isOld || text != given[file]) {
			s.notes = append(s.notes, file+" is new or edited, and was not used: only the text of slots counts")
		}
	}
	if joint := b.Joint(); joint != nil {
		var err error
		if s.joint, err = b.claimedSpecs(s.files); err != nil {
			_, line, _ := s.files.Slot(joint.Solution)
			s.refuse(joint.Solution.File, line, err.Error(), "list two or more different specs")
		}
		b.stateJoint(s.files, s.joint)
	}
}

func sameCode(a, b string) bool {
	return slices.Equal(strings.Fields(WithoutComments(a)), strings.Fields(WithoutComments(b)))
}

// alignWith adds blank lines between slots, so that Lean's positions are those of the submission's own file,
// which has other comments there if another tool laid it out.
func (f Files) alignWith(given Files, file string) {
	_, theirs, _ := given.spans(file)
	lines, ours, _ := f.spans(file)
	var aligned []string
	next := 0
	for _, s := range ours {
		at := s.first - 1
		if s.Key == "proof" { // the statement stays next to its proof
			at--
		}
		aligned, next = append(aligned, lines[next:at]...), at
		if i := slices.IndexFunc(theirs, func(t span) bool { return t.Slot == s.Slot }); i >= 0 {
			aligned = append(aligned, slices.Repeat([]string{"\n"}, max(theirs[i].first-(len(aligned)+s.first-at), 0))...)
		}
	}
	f[file] = strings.Join(append(aligned, lines[next:]...), "")
}
