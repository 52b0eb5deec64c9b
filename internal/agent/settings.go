package agent

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/agent/loop"
	"proofmark/internal/agent/model"
	"proofmark/internal/project"
)

const maxAttempts = 100

// Settings are a project's [agent] table. The endpoint is not among them: a repository must not choose where a key is sent.
type Settings struct {
	Models model.Settings
	Limits loop.Limits
}

// SettingsOf reads them.
func SettingsOf(of project.Settings) (Settings, error) {
	var settings Settings
	for _, key := range slices.Sorted(maps.Keys(of.Agent)) {
		if err := settings.set(key, of.Agent[key]); err != nil {
			return Settings{}, fmt.Errorf("%s: agent.%s: %w", of.File, key, err)
		}
	}
	return settings, nil
}

func (s *Settings) set(key string, value any) (err error) {
	switch key {
	case "attempts":
		s.Limits.Attempts, err = ParseAttempts(fmt.Sprint(value))
	case "max_cost":
		s.Limits.Cost = new(0.0)
		*s.Limits.Cost, err = ParseCost(fmt.Sprint(value))
	case "max_time":
		s.Limits.Time, err = project.ParseBudget(fmt.Sprint(value))
	case "models":
		s.Models.IDs, err = parseIDs(value)
	case "prices":
		s.Models.Prices, err = parsePrices(value)
	default:
		return project.UnknownKey(key, "attempts", "max_cost", "max_time", "models", "prices")
	}
	return err
}

// ParseAttempts reads a limit on attempts.
func ParseAttempts(text string) (int, error) {
	attempts, err := strconv.Atoi(text)
	if err != nil || attempts < 1 || attempts > maxAttempts {
		return 0, fmt.Errorf("%q is not a number of attempts; write one from 1 to %d", text, maxAttempts)
	}
	return attempts, nil
}

// ParseCost reads an amount of US dollars.
func ParseCost(text string) (float64, error) {
	cost, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || cost < 0 || math.IsNaN(cost) || math.IsInf(cost, 0) {
		return 0, fmt.Errorf("%q is not a cost; write US dollars from 0 up, such as 0.25", text)
	}
	return cost, nil
}

func parseIDs(value any) (ids []string, err error) {
	list, _ := value.([]any)
	for _, item := range list {
		if id, _ := item.(string); strings.TrimSpace(id) != "" {
			ids = append(ids, strings.TrimSpace(id))
		}
	}
	if len(ids) == 0 || len(ids) != len(list) {
		return nil, errors.New(`not a list of ids; write one such as ["small", "large"], the cheapest first`)
	}
	return ids, nil
}

func parsePrices(value any) (map[string]model.Price, error) {
	const cure = `write prices = { "ID" = [0.06, 0.24] }, in US dollars for a million tokens in and out`
	table, isTable := value.(map[string]any)
	if !isTable {
		return nil, errors.New("not a table; " + cure)
	}
	prices := map[string]model.Price{}
	for _, id := range slices.Sorted(maps.Keys(table)) {
		pair, _ := table[id].([]any)
		if len(pair) != 2 {
			return nil, fmt.Errorf("%s has not two prices; %s", id, cure)
		}
		input, inputErr := ParseCost(fmt.Sprint(pair[0]))
		output, outputErr := ParseCost(fmt.Sprint(pair[1]))
		if inputErr != nil || outputErr != nil {
			return nil, fmt.Errorf("%s has a price that is no amount; %s", id, cure)
		}
		prices[id] = model.Price{Input: input, Output: output}
	}
	return prices, nil
}
