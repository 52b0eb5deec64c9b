package web

import "proofmark/internal/core/verdict"

func meaning(status verdict.Status) string {
	return map[verdict.Status]string{
		verdict.Proven:     "Holds for every input of the declared domain.",
		verdict.Verified:   "Held on every generated input. Others were not tried.",
		verdict.Supported:  "Only indirect evidence, such as examples.",
		verdict.Failed:     "Does not hold, and the report shows where.",
		verdict.Unresolved: "Tried, and could not be decided.",
		verdict.NotRun:     "Never attempted, or cut short.",
	}[status]
}

// symbol is the SVG path of a status's mark, on a grid of 16. Each has a shape of its own, so none depends on colour.
func symbol(status verdict.Status) string {
	return map[verdict.Status]string{
		verdict.Proven:     "M8 1.5l5.5 2v4c0 3.3-2.2 5.7-5.5 7-3.3-1.3-5.5-3.7-5.5-7v-4zM5.5 8l1.8 1.8 3.2-3.6",
		verdict.Verified:   "M3 8.5l3.2 3.2L13 4.5",
		verdict.Supported:  "M2.5 9c1.5-3 3.5-3 5.5-1s4 2 5.5-1",
		verdict.Failed:     "M4 4l8 8M12 4l-8 8",
		verdict.Unresolved: "M5.3 5.8a2.7 2.7 0 1 1 4 2.4C8.4 8.7 8 9.2 8 10.2M8 13v.1",
		verdict.NotRun:     "M4 8h8",
	}[status]
}
