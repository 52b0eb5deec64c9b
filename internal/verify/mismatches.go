package verify

import (
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
)

// mismatchClaim fails a candidate for what its declarations show, with nothing run.
func (s *session) mismatchClaim(mismatch *lang.Mismatch) *verdict.Claim {
	claim := s.newClaim(mismatch.Name, string(verdict.KindLoads), verdict.KindLoads, mismatch.SpecAt)
	claim.Status, claim.Reason, claim.Cure = verdict.Failed, mismatch.Reason, mismatch.Cure
	if mismatch.At != nil {
		claim.File, claim.Line = mismatch.At.File, mismatch.At.Line
	}
	return claim
}
