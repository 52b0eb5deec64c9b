package verify

// grade returns the share of a fixed sample that a candidate gets right. It ranks refused candidates, and is no evidence.
func (s *session) grade() (float64, error) {
	if s.described == nil || s.unusable != nil {
		return 0, nil
	}
	sum := 0.0
	for _, h := range s.hunts {
		trials, counted, err := s.sampleOf(h.statement, h.functions, h.target, &pair{judge: s.searching.judge, candidate: s.searching.candidate})
		if err != nil {
			return 0, err
		}
		passed := 0
		for i := range trials {
			if t := &trials[i]; t.passes() {
				passed, counted = passed+1, counted+1
			} else if t.standing != discarded && t.standing != skipped {
				counted++
			}
		}
		sum += float64(passed) / float64(max(counted, 1))
	}
	return sum / float64(max(len(s.described.Subjects)+len(s.described.Laws), 1)), nil
}
