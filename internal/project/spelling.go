package project

import (
	"fmt"
	"slices"
	"strings"
)

// UnknownKey suggests the key that was probably meant, or else lists them all.
func UnknownKey(key string, known ...string) error {
	key = strings.ToLower(key)
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(key, a) - distance(key, b) })
	if distance(key, nearest) <= max(2, len(nearest)/3) {
		return fmt.Errorf("no such setting; did you mean %s?", nearest)
	}
	last := len(known) - 1
	return fmt.Errorf("no such setting; use %s or %s", strings.Join(known[:last], ", "), known[last])
}

// distance counts the letters that must be added, dropped or replaced to turn one word into another.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
