package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"proofmark/internal/verify"
)

// tolerance is how far floats may differ in some files.
type tolerance struct {
	files    pattern
	rel, abs float64
}

// Tolerance returns that of the longest pattern which matches a file. A bound that is left out has its default.
func (s Settings) Tolerance(file string) (rel, abs float64, set bool) {
	for _, t := range s.tolerances {
		if t.files.matches(file) {
			return t.rel, t.abs, true
		}
	}
	return verify.DefaultRelTol, 0, false
}

func parseTolerances(value any, folder string) (all []tolerance, err error) {
	table, isTable := value.(map[string]any)
	if !isTable {
		return nil, errNoBounds
	}
	for _, text := range slices.Sorted(maps.Keys(table)) {
		t := tolerance{rel: verify.DefaultRelTol}
		if t.files, err = parsePattern(text, folder); err != nil {
			return nil, err
		}
		if err := t.setBounds(table[text]); err != nil {
			return nil, fmt.Errorf("%q: %w", text, err)
		}
		all = append(all, t)
	}
	slices.SortStableFunc(all, func(a, b tolerance) int { return cmp.Compare(len(b.files), len(a.files)) })
	return all, nil
}

var errNoBounds = errors.New(`not a table of bounds; put rel_tol or abs_tol under a heading such as [tolerances."src/geo/**"]`)

func (t *tolerance) setBounds(value any) (err error) {
	table, _ := value.(map[string]any)
	if len(table) == 0 {
		return errNoBounds
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch key {
		case "rel_tol":
			t.rel, err = parseBound(table[key])
		case "abs_tol":
			t.abs, err = parseBound(table[key])
		default:
			err = UnknownKey(key, "rel_tol", "abs_tol")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func parseBound(value any) (float64, error) {
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	if bound, ok := value.(float64); ok && bound >= 0 && !math.IsInf(bound, 0) {
		return bound, nil
	}
	return 0, errors.New("not a tolerance; write a number from 0 up, such as 1e-6, without quotes")
}
