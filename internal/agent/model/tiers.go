package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

func splitIDs(list string) (ids []string) {
	for id := range strings.SplitSeq(list, ",") {
		if id = strings.TrimSpace(id); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// tiersOf takes each price from the environment's list, else the project's settings, else the defaults.
func tiersOf(ids []string, set map[string]Price, list string) ([]Tier, error) {
	listed := make([]string, len(ids))
	if list != "" {
		if listed = strings.Split(list, ","); len(listed) != len(ids) {
			return nil, fmt.Errorf("%s does not have one price for each model (%d for %d); leave a place empty to keep that model's own",
				pricesVariable, len(listed), len(ids))
		}
	}
	tiers := make([]Tier, len(ids))
	for i, id := range ids {
		if strings.TrimSpace(id) == "" {
			return nil, fmt.Errorf("a model's id is empty; name it in the settings or in %s", idsVariable)
		}
		tiers[i] = Tier{id, defaultPrice(id)}
		if price, isSet := set[id]; isSet {
			if !isAmount(price.Input) || !isAmount(price.Output) {
				return nil, fmt.Errorf("the price of %q is not an amount; give US dollars for a million tokens in and out", id)
			}
			tiers[i].Price = &price
		}
		if text := strings.TrimSpace(listed[i]); text != "" {
			if tiers[i].Price = parsePrice(text); tiers[i].Price == nil {
				return nil, fmt.Errorf("%s has %q for a price; write US dollars for a million tokens in and out, like 0.06/0.24", pricesVariable, text)
			}
		}
	}
	return tiers, nil
}

func parsePrice(text string) *Price {
	in, out, _ := strings.Cut(text, "/")
	input, inputErr := strconv.ParseFloat(strings.TrimSpace(in), 64)
	output, outputErr := strconv.ParseFloat(strings.TrimSpace(out), 64)
	if inputErr != nil || outputErr != nil || !isAmount(input) || !isAmount(output) {
		return nil
	}
	return &Price{input, output}
}

// isAmount refuses what would get past any limit of cost: a negative number, or NaN.
func isAmount(dollars float64) bool { return dollars >= 0 && !math.IsInf(dollars, 0) }

// String is the form that PROOFMARK_MODEL_PRICES takes.
func (p Price) String() string { return fmt.Sprintf("%.6g/%.6g", p.Input, p.Output) }
