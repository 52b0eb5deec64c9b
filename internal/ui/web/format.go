package web

import (
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"

	"proofmark/internal/core/verdict"
	"proofmark/internal/report"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"text": text, "clip": clip, "spans": spans, "diffLines": diffLines,
		"number": number, "count": count, "dollars": report.Dollars, "seconds": seconds, "short": short,
		"meaning": meaning, "symbol": symbol,
	}
}

// text spells out whatever could hide or reorder the text around it, and keeps line ends and tabs.
func text(value any) string {
	var out strings.Builder
	rest := strings.ReplaceAll(fmt.Sprint(value), "\r\n", "\n")
	for {
		end := strings.IndexAny(rest, "\n\t")
		if end < 0 {
			return out.String() + report.Printable(rest)
		}
		out.WriteString(report.Printable(rest[:end]) + rest[end:end+1])
		rest = rest[end+1:]
	}
}

func clip(limit int, whole string) string {
	if start := fmt.Sprintf("%.*s", limit, whole); len(start) < len(whole) {
		return text(start) + "…"
	}
	return text(whole)
}

type span struct {
	Text   string
	IsCode bool
}

// spans splits a message at the backticks that mark its commands.
func spans(message string) []span {
	pieces := strings.Split(text(message), "`")
	if len(pieces)%2 == 0 {
		return []span{{Text: text(message)}}
	}
	all := make([]span, len(pieces))
	for i, piece := range pieces {
		all[i] = span{piece, i%2 == 1}
	}
	return all
}

type diffLine struct{ Kind, Text string }

func diffLines(unified string) (lines []diffLine) {
	isInHunk := false
	all := strings.Split(strings.TrimSuffix(text(unified), "\n"), "\n")
	for i, line := range all {
		kind := "same"
		isHeader := strings.HasPrefix(line, "--- ") && i+2 < len(all) && strings.HasPrefix(all[i+1], "+++ ") && strings.HasPrefix(all[i+2], "@@")
		switch {
		case strings.HasPrefix(line, "@@"):
			kind, isInHunk = "hunk", true
		case isHeader || !isInHunk || strings.HasPrefix(line, "diff "):
			kind, isInHunk = "file", false
		case strings.HasPrefix(line, "+"):
			kind = "added"
		case strings.HasPrefix(line, "-"):
			kind = "removed"
		}
		lines = append(lines, diffLine{kind, line})
	}
	return lines
}

// number takes any signed integer.
func number(n any) string { return report.Number(int(reflect.ValueOf(n).Int())) }

func count(n any, noun string) string {
	if reflect.ValueOf(n).Int() != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func seconds(amount float64) string {
	switch {
	case amount < 0.9995:
		return fmt.Sprintf("%.0f ms", amount*1000)
	case amount < 59.95:
		return fmt.Sprintf("%.1f s", amount)
	default:
		whole := time.Duration(amount * float64(time.Second)).Round(time.Second)
		return fmt.Sprintf("%d min %d s", whole/time.Minute, whole%time.Minute/time.Second)
	}
}

// short is the start of a run's id, by which the command line finds it too.
func short(id string) string { return fmt.Sprintf("%.8s", id) }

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
