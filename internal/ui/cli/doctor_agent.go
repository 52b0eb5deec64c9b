package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"proofmark/internal/agent/model"
	"proofmark/internal/agent/research"
)

// modelParts has a line for the provider and one for each tier. With no endpoint set it makes no request.
func modelParts(ctx context.Context, settings model.Settings) []part {
	const name = "models"
	models, err := model.FromEnvironment(os.Getenv, settings)
	if errors.Is(err, model.ErrNotSet) {
		return []part{{Name: name, Detail: "none is set; checks run, but nothing is generated", Cure: model.HowToSet}}
	} else if err != nil {
		return []part{{Name: name, Detail: err.Error()}}
	}
	findings, err := models.Check(ctx)
	if fatal, isFatal := errors.AsType[*model.FatalError](err); isFatal {
		return []part{{Name: name, Detail: fatal.Cause, Cure: fatal.Cure}}
	}
	provider := part{Name: name, Works: true, Detail: models.Name}
	switch {
	case errors.Is(err, model.ErrNoList) && models.Tiers[0].ID == model.DefaultID:
		return []part{{Name: name, Detail: err.Error(), Cure: "check PROOFMARK_MODEL_URL, and set PROOFMARK_MODELS"}}
	case errors.Is(err, model.ErrNoList):
		provider.Works, provider.Detail = false, err.Error()+", so the ids are not checked"
		provider.Cure = "check PROOFMARK_MODEL_URL, which usually ends in /v1; if it is right, the models may still work"
	case err != nil:
		return []part{{Name: name, Detail: err.Error()}}
	case findings == nil:
		provider.Detail = "the command " + models.Name + ", which was not run"
	}
	parts := []part{provider}
	for i, finding := range findings {
		parts = append(parts, tierPart(i+1, finding))
	}
	return parts
}

func tierPart(number int, finding model.Finding) part {
	tier := finding.Tier
	p := part{Name: fmt.Sprint("model ", number), Works: !finding.Missing, Detail: tier.ID + ", at an unknown price"}
	if tier.Price != nil {
		p.Detail = fmt.Sprintf("%s, at %s USD for a million tokens in/out", tier.ID, tier.Price)
	}
	switch listed := finding.NewPrice; {
	case finding.Missing:
		p.Detail, p.Cure = tier.ID+" is not in the endpoint's list", "correct it in PROOFMARK_MODELS, or in models under [agent]"
		if len(finding.Near) > 0 {
			p.Detail += "; the nearest: " + strings.Join(finding.Near, ", ")
		}
	case listed != nil:
		p.Detail += "; the endpoint lists " + listed.String()
		p.Cure = fmt.Sprintf("set PROOFMARK_MODEL_PRICES, or under [agent] prices = { %q = [%.6g, %.6g] }", tier.ID, listed.Input, listed.Output)
	case tier.Price == nil:
		p.Cure = "to count cost, set PROOFMARK_MODEL_PRICES, or prices under [agent]"
	}
	return p
}

// researchPart makes no request, since a search costs a credit.
func researchPart() part {
	const name = "research"
	switch client, err := research.FromEnvironment(os.Getenv); {
	case err != nil:
		return part{Name: name, Detail: err.Error()}
	case client == nil:
		return part{Name: name, Detail: "no key is set; solve runs, but looks up no documentation", Cure: research.HowToSet}
	default:
		return part{Name: name, Works: true, Detail: client.Name() + ", with a key that was not tried"}
	}
}
