package bench

import (
	_ "embed"
	"fmt"
	"strings"
	"text/template"
)

//go:embed wrapper.js.tmpl
var wrapperTemplate string

const maxSignatureBytes = 4 << 10

// jsType is the counterpart of a Python annotation.
type jsType struct {
	Declared    string // in JSDoc
	Test        string // an expression that holds of its values, as v
	HasIntegers bool   // so that Declared allows more than Test
}

var jsScalars = map[string]jsType{
	"int":   {"number", "Number.isSafeInteger(v) && !Object.is(v, -0)", true},
	"float": {"number", `typeof v === "number"`, false},
	"str":   {"string", `typeof v === "string"`, false},
	"bool":  {"boolean", `typeof v === "boolean"`, false},
	"None":  {"null", "v === null", false},
}

// typedWrapper returns a reference that gives an untyped function the domain of a Python signature. JSDoc has no
// integers, so it throws on other numbers, which --partial then puts outside the domain.
func typedWrapper(function, signature string) (string, error) {
	type parameter struct {
		Name string
		jsType
	}
	_, rest, _ := strings.Cut(signature, "(")
	list, _, isClosed := strings.Cut(rest, ")")
	if !isClosed || len(signature) > maxSignatureBytes {
		return "", fmt.Errorf("its signature is not the header of a Python function, in at most %d KiB", maxSignatureBytes>>10)
	}
	var parameters []parameter
	var names []string
	for i, declared := range splitOutsideBrackets(list, ',') {
		name, annotation, _ := strings.Cut(declared, ":")
		translated, isKnown := jsTypeOf(annotation)
		if !isKnown {
			return "", fmt.Errorf("its parameter %s must be annotated with int, float, str, bool, None, list, tuple, dict and | only", strings.TrimSpace(name))
		}
		names = append(names, fmt.Sprint("p", i+1)) // Python's may be reserved words
		parameters = append(parameters, parameter{names[i], translated})
	}
	var source strings.Builder
	err := template.Must(template.New("").Parse(wrapperTemplate)).Execute(&source, map[string]any{
		"Function": function, "Parameters": parameters, "Names": strings.Join(names, ", "),
	})
	return source.String(), err
}

// splitOutsideBrackets drops an empty last part.
func splitOutsideBrackets(text string, mark rune) (parts []string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '[':
			depth++
		case r == ']':
			depth--
		case r == mark && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	if strings.TrimSpace(text[start:]) != "" {
		parts = append(parts, text[start:])
	}
	return parts
}

func jsTypeOf(annotation string) (jsType, bool) {
	annotation = strings.TrimSpace(annotation)
	if scalar, isScalar := jsScalars[annotation]; isScalar {
		return scalar, true
	}
	form, inner, _ := strings.Cut(strings.TrimSuffix(annotation, "]"), "[")
	texts := splitOutsideBrackets(inner, ',')
	if options := splitOutsideBrackets(annotation, '|'); len(options) > 1 {
		form, texts = "|", options
	}
	var declared, tests []string
	var whole jsType
	for i, text := range texts {
		part, isKnown := jsTypeOf(text)
		if !isKnown {
			return jsType{}, false
		}
		if form == "tuple" {
			part.Test = fmt.Sprintf("((v) => %s)(v[%d])", part.Test, i)
		}
		declared, tests, whole.HasIntegers = append(declared, part.Declared), append(tests, part.Test), whole.HasIntegers || part.HasIntegers
	}
	switch {
	case form == "|":
		whole.Declared, whole.Test = "("+strings.Join(declared, " | ")+")", strings.Join(tests, " || ")
	case form == "list" && len(texts) == 1:
		whole.Declared, whole.Test = declared[0]+"[]", "Array.isArray(v) && v.every((v) => "+tests[0]+")"
	case form == "tuple" && len(texts) > 0:
		whole.Declared, whole.Test = "["+strings.Join(declared, ", ")+"]", "Array.isArray(v) && "+strings.Join(tests, " && ")
	case form == "dict" && len(texts) == 2 && declared[0] == "string":
		whole.Declared, whole.Test = "Record<string, "+declared[1]+">", "v?.constructor !== Array && v === Object(v) && Object.values(v).every((v) => "+tests[1]+")"
	default:
		return jsType{}, false
	}
	return whole, true
}
