package verify

import "proofmark/internal/lang"

// confirmAlike gives the old version the same earlier calls as the new one, since unlike a spec it may rightly keep state.
func (r *refuter) confirmAlike(t *trial, history []lang.PastCall, claim int) (bool, error) {
	r.fresh.judge.Close()
	defer r.fresh.judge.Close()
	limits, _ := r.generousLimits()
	for rest := history; len(rest) > 0; {
		var calls []lang.Call
		for _, past := range rest[:min(len(rest), batchSize)] {
			if past.Function != rest[0].Function {
				break
			}
			calls = append(calls, lang.Call{Function: past.Function, Arguments: past.Arguments})
		}
		outcomes, err := r.askJudge(&pair{judge: r.fresh.judge}, "expect", calls, limits)
		if err != nil {
			return false, err
		}
		rest = rest[len(outcomes):]
	}
	confirmed, err := r.confirm(t.arguments, history, printed, claim)
	if !confirmed && err == nil {
		err = r.wavering(t)
	}
	return confirmed, err
}
