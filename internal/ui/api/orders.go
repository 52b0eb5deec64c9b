package api

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"proofmark/internal/agent"
	"proofmark/internal/lang/languages"
	"proofmark/internal/service"
)

const (
	exampleSpec  = "def larger(a: int, b: int) -> int:\n    return max(a, b)\n"
	exampleRight = "def larger(a, b):\n    return a if a > b else b\n"
	exampleWrong = "def larger(a, b):\n    return a if abs(a) > abs(b) else b\n"
	examplePort  = "package larger\n\nfunc Larger(a, b int) int { return max(a, b) }\n"
)

// submissionBody describes a service.Submission. Its properties are also the only fields that decode takes.
func (s *server) submissionBody() *huma.MediaType {
	return &huma.MediaType{
		Schema: object(s.submissionFields(), "code", "spec"),
		Examples: map[string]*huma.Example{
			"accepted": {Summary: "Right code", Value: service.Submission{Code: exampleRight, Spec: exampleSpec}},
			"refused":  {Summary: "Wrong code, with a budget", Value: service.Submission{Code: exampleWrong, Spec: exampleSpec, Budget: "1s"}},
			"port":     {Summary: "A port to Go, against its Python original", Value: service.Submission{Code: examplePort, Spec: exampleSpec, Language: "go"}},
		},
	}
}

func (s *server) submissionFields() map[string]*huma.Schema {
	spec := text("A spec, or a plain reference with declared types. It must parse.", service.MaxSourceBytes)
	spec.MinLength = new(1)
	spoken := languages.Spellings()
	return map[string]*huma.Schema{
		"code":     text("The source of one module, or of one Go file.", service.MaxSourceBytes),
		"spec":     spec,
		"language": wordInAnyCase("The code's: python (the default), go, javascript or typescript, or an extension such as js, mjs or ts.", spoken...),
		"spec_language": wordInAnyCase("The spec's: python, which can judge code in any language, or the code's own. "+
			"JavaScript and TypeScript can judge each other. By default the spec's text tells which.", spoken...),
		"require":  wordInAnyCase("The evidence that acceptance needs: proven, verified (the default) or supported.", "proven", "verified", "supported"),
		"strength": {Type: huma.TypeBoolean, Nullable: true, Description: "For a check of Python: plant bugs in accepted code, and count those that the spec catches."},
		"seed": {
			Type: huma.TypeInteger, Nullable: true, Minimum: new(0.0), Description: "The same seed tries the same inputs.",
			Extensions: map[string]any{"maximum": uint64(math.MaxUint64)}, // which no float64 holds
		},
		"budget": {
			Description: fmt.Sprintf("The most time for each function, as seconds or as a duration such as 500ms. This server's limit is %s.", s.maxBudget()),
			AnyOf: []*huma.Schema{
				{Type: huma.TypeNumber, Minimum: new(time.Nanosecond.Seconds()), Maximum: new(s.maxBudget().Seconds())},
				{Type: huma.TypeString, Nullable: true, Pattern: `^([0-9.]*|\+?([0-9.]+(ns|us|µs|μs|ms|s|m|h))+)$`},
			},
		},
	}
}

// orderBody describes a service.Order.
func (s *server) orderBody() *huma.MediaType {
	fields := s.submissionFields()
	fields["code"].Nullable, fields["spec"].Nullable, fields["spec"].MinLength = true, true, nil
	maps.Copy(fields, map[string]*huma.Schema{
		"kind":     word("The default is check.", "check", "fix", "solve", "replay"),
		"of":       {Type: huma.TypeString, Nullable: true, Description: "For replay: a recorded run's id, or a prefix that no other has."},
		"task":     text("For solve: what to write, in words.", agent.MaxTaskBytes),
		"attempts": {Type: huma.TypeInteger, Nullable: true, Minimum: new(0.0), Maximum: new(float64(service.MaxOrderAttempts)), Description: "It can only lower the server's limit. 0 is that limit."},
		"max_cost": {Type: huma.TypeNumber, Nullable: true, Minimum: new(0.0), Description: "US dollars. It can only lower the server's limit."},
		"no_model": {Type: huma.TypeBoolean, Nullable: true, Description: "For fix: try only the repairs that need no model."},
		"approval": word("What becomes of a spec that needs approval: none (the default), given, or ask, with which the run waits.", "none", "given", "ask"),
	})
	fields["task"].Nullable = true
	schema := object(fields)
	blank, off := &huma.Schema{Enum: []any{"", nil}}, &huma.Schema{Enum: []any{false, nil}}
	code, spec, noTask := &huma.Schema{Type: huma.TypeString}, &huma.Schema{Type: huma.TypeString, MinLength: new(1)}, &huma.Schema{Pattern: `^\s*$`}
	unset := &huma.Schema{Enum: []any{nil}}
	schema.AnyOf = []*huma.Schema{
		{Title: "A check", Required: []string{"code", "spec"}, Properties: map[string]*huma.Schema{
			"kind": word("", "check"), "code": code, "spec": spec, "task": noTask, "of": blank,
		}},
		{Title: "A fix", Required: []string{"kind", "code", "spec"}, Properties: map[string]*huma.Schema{
			"kind": {Enum: []any{"fix"}}, "code": code, "spec": spec, "task": noTask, "of": blank, "strength": off,
		}},
		{Title: "A task", Required: []string{"kind", "task"}, Properties: map[string]*huma.Schema{
			"kind": {Enum: []any{"solve"}}, "task": {Type: huma.TypeString, MinLength: new(1)}, "no_model": off, "of": blank, "strength": off,
		}},
		{Title: "A replay", Required: []string{"kind", "of"}, Properties: map[string]*huma.Schema{
			"kind": {Enum: []any{"replay"}}, "of": {Type: huma.TypeString, Pattern: "^[0-9a-fA-F]{1,32}$"},
			"code": blank, "spec": blank, "task": blank, "language": blank, "spec_language": blank, "require": blank, "budget": blank, "approval": blank,
			"strength": off, "no_model": off, "seed": unset, "max_cost": unset, "attempts": {Enum: []any{0, nil}},
		}},
	}
	wrong := service.Submission{Code: exampleWrong, Spec: exampleSpec}
	return &huma.MediaType{Schema: schema, Examples: map[string]*huma.Example{
		"check":  {Summary: "A check", Value: service.Order{Kind: service.KindCheck, Submission: wrong}},
		"fix":    {Summary: "A repair with no model", Value: service.Order{Kind: service.KindFix, Submission: wrong, NoModel: true}},
		"solve":  {Summary: "A task whose spec is to be approved", Value: map[string]any{"kind": "solve", "task": "The median of a list of integers", "approval": "ask"}},
		"replay": {Summary: "A recorded run, once more", Value: map[string]any{"kind": "replay", "of": "7f3a9c1e"}},
	}}
}

func object(fields map[string]*huma.Schema, required ...string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: fields, Required: required, AdditionalProperties: false}
}

func text(description string, maxBytes int) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, MaxLength: &maxBytes, Description: fmt.Sprintf("%s At most %d KiB in UTF-8.", description, maxBytes>>10)}
}

// word is optional, so it may also be empty or null.
func word(description string, choices ...any) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Description: description, Enum: append(choices, "", nil)}
}

func wordInAnyCase(description string, choices ...string) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Nullable: true, Description: description, Pattern: inAnyCase(strings.Join(choices, "|")), Examples: []any{choices[0]}}
}

// inAnyCase also matches no text. It spells each letter twice, since a schema's patterns have no flags.
func inAnyCase(lowerCase string) string {
	var pattern strings.Builder
	for _, letter := range lowerCase {
		if unicode.IsLetter(letter) {
			fmt.Fprintf(&pattern, "[%c%c]", letter, unicode.ToUpper(letter))
		} else {
			pattern.WriteRune(letter)
		}
	}
	return "^(" + pattern.String() + ")?$"
}
