package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"strings"
	"time"

	"proofmark/internal/report"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"text": text, "clip": clip, "spans": spans, "diffLines": diffLines,
		"number": number, "count": count, "dollars": report.Dollars, "seconds": seconds, "short": short,
		"meaning": meaning, "symbol": symbol, "exact": exact, "hostOf": hostOf,
		"languages": languageChoices, "languageOf": languageOf,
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

// exact is text for a script to read from an attribute, which would not keep every character of it as it is.
func exact(plain string) string {
	encoded, _ := json.Marshal(plain) // no string fails
	return string(encoded)
}

// hostOf is empty unless an address from the web is safe to link to.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return parsed.Hostname()
}
