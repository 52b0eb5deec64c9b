package bench

import (
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
)

// Strategy is a way to spend models on a task.
type Strategy string

// The strategies.
const (
	OneShot     Strategy = "one-shot"     // the cheapest tier, once
	LargestOnly Strategy = "largest-only" // the last tier, with repairs
	Routed      Strategy = "routed"       // what solve does
)

// Strategies returns all of them, in the order that they run.
func Strategies() []Strategy { return []Strategy{OneShot, LargestOnly, Routed} }

// ParseStrategies reads names with commas between them.
func ParseStrategies(text string) ([]Strategy, error) {
	var chosen []Strategy
	for name := range strings.SplitSeq(text, ",") {
		strategy := Strategy(strings.TrimSpace(name))
		if !slices.Contains(Strategies(), strategy) {
			return nil, fmt.Errorf("%q is not a strategy; use %s, %s or %s", name, OneShot, LargestOnly, Routed)
		}
		chosen = append(chosen, strategy)
	}
	return chosen, nil
}

// narrow returns the part of the models and limits that the strategy may use.
func (s Strategy) narrow(models model.Models, limits loop.Limits) (*model.Models, loop.Limits) {
	switch s {
	case OneShot:
		models.Tiers, limits.Attempts = models.Tiers[:1], 1
	case LargestOnly:
		models.Tiers = models.Tiers[len(models.Tiers)-1:]
	}
	return &models, limits
}
