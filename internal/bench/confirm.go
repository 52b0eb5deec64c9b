package bench

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

// Confirmation is what the language's own tools made of a refusal. It owes nothing to the verifier's workers or its comparison.
type Confirmation struct {
	IsConfirmed bool   `json:"confirmed"`
	Detail      string `json:"detail"`
}

// plainOutcome is what a pasted call did. It has Fails, or else Gives.
type plainOutcome struct {
	Gives any    `json:"gives"`
	Fails string `json:"fails"`
}

func (o plainOutcome) String() string {
	if o.Fails != "" {
		return report.Clip(o.Fails, evidenceLength)
	}
	text, _ := json.Marshal(o.Gives)
	return "gives " + report.Clip(string(text), evidenceLength)
}

// confirm pastes the printed call after each side. A refusal with no call says that the candidate does not load.
func (p *paster) confirm(ctx context.Context, c Case, example *verdict.Counterexample, settings verdict.Settings) *Confirmation {
	if example == nil {
		example = &verdict.Counterexample{}
	}
	wanted, err := p.paste(ctx, c, c.specFile(), example)
	if err != nil {
		return &Confirmation{Detail: "the reference could not be run: " + err.Error()}
	}
	if len(wanted) > 1 {
		return &Confirmation{Detail: "the reference differs from itself"}
	}
	if wanted[0].Fails != "" {
		return &Confirmation{Detail: "the reference " + wanted[0].String()}
	}
	got, err := p.paste(ctx, c, c.candidateFile(), example)
	if err != nil {
		_, isItsFault := errors.AsType[unloadable](err)
		return &Confirmation{IsConfirmed: isItsFault && example.Call == "", Detail: "the candidate could not be run: " + err.Error()}
	}
	differs := func(o plainOutcome) bool { return o.Fails != "" || !isSame(o.Gives, wanted[0].Gives, settings) }
	if at := slices.IndexFunc(got, differs); at >= 0 {
		return &Confirmation{IsConfirmed: true, Detail: "the candidate " + got[at].String() + ", and the reference " + wanted[0].String()}
	}
	return &Confirmation{Detail: "the candidate does as the reference does"}
}

// isSame compares what the pasted programs print: strings, nulls, lists, and floats as {"float": text}.
func isSame(got, want any, settings verdict.Settings) bool {
	switch want := want.(type) {
	case []any:
		items, isList := got.([]any)
		return isList && slices.EqualFunc(items, want, func(a, b any) bool { return isSame(a, b, settings) })
	case map[string]any:
		fields, isFloat := got.(map[string]any)
		a, b := floatIn(fields), floatIn(want)
		allowed := max(settings.AbsTol, settings.RelTol*max(math.Abs(a), math.Abs(b)))
		return isFloat && (a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(a-b, 0) && math.Abs(a-b) <= allowed)
	default:
		return got == want
	}
}

func floatIn(fields map[string]any) float64 {
	text, _ := fields["float"].(string)
	number, _ := strconv.ParseFloat(text, 64)
	return number
}
