package lang

import "slices"

// Learner is a Program whose workers cannot evaluate the text of a call, and must be built with it.
type Learner interface {
	// Learn has each plain worker that starts from now on know some texts, which need the statements of setup.
	// The edition changes whenever one of them is new.
	Learn(texts, setup []string) (edition int, err error)
}

// Foresee tells a Learner of texts that are to come, so that one build serves them all.
func (r *Runner) Foresee(texts, setup []string) error {
	learner, isLearner := r.program.(Learner)
	if !isLearner {
		return nil
	}
	_, err := learner.Learn(texts, setup)
	return err
}

// teach makes sure that the worker knows a batch's texts. One that does not is replaced, and its calls are made again.
func (r *Runner) teach(batch Batch) error {
	learner, isLearner := r.program.(Learner)
	if !isLearner || batch.Calls[0].Text == "" {
		return nil
	}
	texts := make([]string, len(batch.Calls))
	for i, call := range batch.Calls {
		texts[i] = call.Text
	}
	edition, err := learner.Learn(texts, batch.Request["setup"].Texts())
	if err != nil || edition == r.edition {
		return err
	}
	past := r.taught
	r.Close()
	r.edition = edition
	for _, again := range past {
		for len(again.Calls) > 0 {
			outcomes, err := r.Run(again)
			if err != nil {
				return err
			}
			again.Calls = again.Calls[len(outcomes):]
		}
	}
	return nil
}

// noteTaught remembers the calls that a worker has made from their texts.
func (r *Runner) noteTaught(batch Batch, made int) {
	if r.edition != 0 && batch.Calls[0].Text != "" {
		batch.Calls = slices.Clone(batch.Calls[:made])
		r.taught = append(r.taught, batch)
	}
}
