package lean

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Joint is where a Vero project in mode codeproof may claim that no implementation meets several specs at once.
type Joint struct {
	Module string
	// Solution lists the specs, as in "-- specs=[spec_a, spec_b]". Proof has tactics for JointStatement.
	// The gate ignores the text of Claim, and puts JointHeader there.
	Solution, Claim, Proof, Aux Slot
}

// Joint returns nil if the project has no joint claim.
func (b *Base) Joint() *Joint {
	if b.vero == nil || b.vero.mode != CodeProof {
		return nil
	}
	file := b.vero.jointFile()
	return &Joint{moduleOf(file), Slot{file, "solution", jointDef}, Slot{file, "claim", jointDef}, Slot{file, "proof", jointDef}, Slot{file, "proof_aux", jointDef}}
}

// JointStatement is what the joint claim on two or more specs must prove. Its conjunctions nest to the left.
func JointStatement(specs []string) string {
	body := specs[0] + " impl"
	for _, spec := range specs[1:] {
		body = "(" + body + " ∧ " + spec + " impl)"
	}
	return "¬ ∃ impl : RepoImpl, " + body
}

// JointHeader is the line that comes before the joint claim's tactics.
func JointHeader(specs []string) string {
	return "theorem " + jointTheorem(specs) + " : " + JointStatement(specs) + " := by"
}

// jointTheorem is named as in Vero. So in its proof the last spec's name means the theorem, and needs `_root_.` before it.
func jointTheorem(specs []string) string { return "joint_unsat." + strings.Join(specs, ".") }

// claimedSpecs returns none if the files make no claim.
func (b *Base) claimedSpecs(files Files) ([]string, error) {
	solution, _, _ := files.Slot(b.Joint().Solution)
	proof, _, _ := files.Slot(b.Joint().Proof)
	list := regexp.MustCompile(`specs\s*=\s*\[([^\]<]*)\]`).FindStringSubmatch(solution)
	if list == nil || isBlank(proof) {
		return nil, nil
	}
	specs := strings.Fields(strings.ReplaceAll(list[1], ",", " "))
	for i, spec := range specs {
		if !slices.ContainsFunc(b.obligations, func(o Obligation) bool { return o.Kind == Spec && o.Name == spec }) {
			return nil, fmt.Errorf("the joint claim lists %s, which is no spec of the manifest", spec)
		}
		if slices.Contains(specs[:i], spec) {
			return nil, fmt.Errorf("the joint claim lists %s twice", spec)
		}
	}
	if len(specs) < 2 {
		return nil, fmt.Errorf("the joint claim needs two specs or more, and lists %d", len(specs))
	}
	return specs, nil
}

// stateJoint puts proofmark's own statement, or with no specs nothing, in the place of the submission's.
// The lines after it keep their numbers.
func (b *Base) stateJoint(files Files, specs []string) {
	_ = files.rewriteSlots(b.vero.jointFile(), func(slot Slot, text string) string { // the markers are the base's
		padding := strings.Repeat("\n", strings.Count(text, "\n"))
		switch {
		case slot.Key == "claim" && specs != nil:
			return JointHeader(specs) + "\n" + strings.TrimPrefix(padding, "\n")
		case slot.Key == "claim" || slot.Key != "imports" && slot.Key != "global_aux" && slot.Key != "solution" && specs == nil && !isBlank(text):
			return padding
		}
		return text
	})
}
