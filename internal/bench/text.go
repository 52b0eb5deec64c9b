package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

const evidenceLength = 160

// Text writes a line for each case, then a table of the families, then the totals.
func (s *Scorecard) Text(w io.Writer) error {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "case\toutcome\tmethod\tevidence")
	for _, r := range s.Cases {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			report.Printable(r.Name), strings.ReplaceAll(string(r.Outcome), "_", " "), r.Method, report.Printable(r.Evidence()))
	}

	fmt.Fprintln(table, "\nfamily\tbugs caught\tsilently passed\tfalse alarms\taccepted\tproven\tundecided")
	for _, t := range s.Families {
		fmt.Fprintf(table, "%s\t%d of %d\t%d\t%d\t%d\t%d\t%d\n",
			t.Family, t.Caught, t.Bugs, t.SilentlyPassed, t.FalseAlarms, t.Accepted, t.Proven, t.Undecided)
	}
	if err := table.Flush(); err != nil {
		return err
	}

	t := s.Total
	fmt.Fprintf(&text, "\nbugs caught %d of %d, silently passed %d, false alarms %d, accepted %d, proven %d, undecided %d (%s sandbox, %.1fs)\n",
		t.Caught, t.Bugs, t.SilentlyPassed, t.FalseAlarms, t.Accepted, t.Proven, t.Undecided, s.Sandbox, t.Seconds)
	if t.Confirmed+t.Unconfirmed > 0 {
		fmt.Fprintf(&text, "under plain go run or node: confirmed %d, unconfirmed %d\n", t.Confirmed, t.Unconfirmed)
	}
	if t.Refuted > 0 {
		fmt.Fprintf(&text, "canonical solutions refuted %d: no label says whether they match their oracle, so they count as neither\n", t.Refuted)
	}
	_, err := text.WriteTo(w)
	return err
}

// Evidence is the counterexample, the number of inputs, or why there is neither.
func (r Result) Evidence() string {
	clip := func(text string) string { return report.Clip(text, evidenceLength) }
	switch example := r.Counterexample; {
	case r.Outcome == Unconfirmed && r.Confirmation != nil:
		return fmt.Sprintf("%s, but %s", clip(cmp.Or(example, &verdict.Counterexample{Call: r.Reason}).Call), clip(r.Confirmation.Detail))
	case r.Status == verdict.Failed && example != nil && example.Call != "":
		return fmt.Sprintf("%s: got %s, expected %s", clip(example.Call), clip(example.Got), clip(example.Expected))
	case r.Status == verdict.Proven:
		return fmt.Sprintf("%s for the whole domain", r.Status)
	case r.Status.Reaches(verdict.Verified):
		return fmt.Sprintf("%s on %s inputs", r.Status, report.Number(r.InputsChecked))
	default:
		return fmt.Sprintf("%s: %s", r.Status, clip(r.Reason))
	}
}
