package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"proofmark/internal/agent"
	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/core/verdict"
	"proofmark/internal/gateway/lanes"
	"proofmark/internal/service"
)

// ToolRunner has each model, by itself, write each lane's tool as `tool synth` would. It records and registers nothing.
type ToolRunner struct {
	Desk     *service.Desk // whose Agent it sets for each run
	Settings verdict.Settings
	Models   *model.Models
	Limits   loop.Limits // Cost is for the whole bench, the others for each run
	Lanes    []string    // all, if empty
	Redact   func(string) string
	Say      func(line string) // hears of each run; may be nil
}

// Run takes the models in turn on each lane, so that they stay comparable if it ends early. It then returns what was completed.
func (r ToolRunner) Run(ctx context.Context) *ToolScorecard {
	card := &ToolScorecard{
		Schema: ToolSchema, Provider: r.Models.Name, Attempts: cmp.Or(r.Limits.Attempts, loop.DefaultAttempts), MaxTokens: r.Models.MaxTokens,
		Spent: verdict.Free(), Results: []ToolResult{}, Settings: r.Settings,
	}
	for _, lane := range lanes.All() {
		if len(r.Lanes) == 0 || slices.Contains(r.Lanes, lane.Name) {
			card.Lanes = append(card.Lanes, lane.Name)
		}
	}
	var tiers []model.Tier
	for _, tier := range r.Models.Tiers {
		if !slices.Contains(card.Models, tier.ID) {
			tiers, card.Models = append(tiers, tier), append(card.Models, tier.ID)
		}
	}
	card.Planned = len(card.Lanes) * len(tiers)
	for i := range card.Planned {
		lane, tier, watched := card.Lanes[i/len(tiers)], tiers[i%len(tiers)], &watchedProvider{Provider: r.Models.Provider}
		trial := r.synthesise(ctx, lane, tier, watched, card.Spent)
		card.Spent = card.Spent.Plus(trial.Usage)
		if !trial.counts() && (trial.Stopped != verdict.StopProvider || !watched.lacksModel()) {
			card.Partial, card.Stopped, card.Reason = true, trial.Stopped, trial.Reason
			break
		}
		if i == 0 && tier.ID == model.DefaultID && len(trial.Attempts) > 0 {
			card.Models[0] = trial.Attempts[0].Model // the user named none, but the endpoint may have
		}
		result := toolResultOf(card.Models[i%len(tiers)], lane, trial, watched.exchanges)
		if card.Results = append(card.Results, result); r.Say != nil {
			r.Say(fmt.Sprintf("[%d/%d] %s", i+1, card.Planned, result.line()))
		}
	}
	card.rank()
	return card
}

func (r ToolRunner) synthesise(ctx context.Context, lane string, tier model.Tier, provider model.Provider, spent verdict.Usage) Trial {
	alone := *r.Models
	alone.Provider, alone.Tiers = provider, []model.Tier{tier}
	inLane := func(fault string) string { return "lane " + lane + ": " + fault }
	return runTrial(ctx, r.Limits, spent, inLane, func(limits loop.Limits) (*verdict.Report, error) {
		r.Desk.Agent = agent.Job{Models: &alone, Limits: limits, Redact: r.Redact}
		room := r.Desk.OpenToolroom(service.ToolPolicy{})
		defer room.Close()
		report, err := room.Try(ctx, service.ToolOrder{Lane: lane, Settings: r.Settings}, service.Listener{})
		if err == nil && report.Accepted && report.Tool.State != verdict.ToolAdmitted {
			report.Accepted, report.Agent.Stopped, report.Agent.StopReason = false, verdict.StopSettled, report.Tool.Reason
		}
		return report, err
	})
}

// exchange is how the request of one attempt ended.
type exchange struct {
	reply string
	fault error // the provider's, and not the model's
}

// watchedProvider keeps what an attempt's record does not say: whose fault it was that no code came.
type watchedProvider struct {
	model.Provider
	exchanges []exchange
}

func (w *watchedProvider) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := w.Provider.Complete(ctx, request)
	seen := exchange{reply: reply.Text}
	if ctx.Err() == nil && !errors.Is(err, model.ErrTruncated) && !errors.Is(err, model.ErrEmpty) && !errors.Is(err, model.ErrTooLarge) {
		seen.fault = err
	}
	w.exchanges = append(w.exchanges, seen)
	return reply, err
}

// lacksModel tells an endpoint that does not serve this model, but may serve the next, from one that is of no more use.
func (w *watchedProvider) lacksModel() bool {
	return slices.ContainsFunc(w.exchanges, func(e exchange) bool { return errors.As(e.fault, new(*model.UnavailableError)) })
}
