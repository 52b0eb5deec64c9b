package ir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"proofmark/internal/core/value"
)

// String prints a valid function, and then each function that it can reach, once.
func (f *Function) String() string {
	p := &printer{functions: []*Function{f}}
	var texts []string
	for i := 0; i < len(p.functions); i++ { //nolint:intrange // printing a function finds more
		texts = append(texts, p.function(p.functions[i]))
	}
	return strings.Join(texts, "\n")
}

type printer struct{ functions []*Function }

// name numbers functions that share a name.
func (p *printer) name(f *Function) string {
	if !slices.Contains(p.functions, f) {
		p.functions = append(p.functions, f)
	}
	namesakes := 0
	for _, earlier := range p.functions[:slices.Index(p.functions, f)] {
		if earlier.Name == f.Name {
			namesakes++
		}
	}
	if namesakes == 0 {
		return f.Name
	}
	return fmt.Sprintf("%s#%d", f.Name, namesakes+1)
}

func (p *printer) function(f *Function) string {
	return fmt.Sprintf("func %s(%s) %s\n", p.name(f), commas(f.Params, paramText), p.body(f.Body))
}

func paramText(param Param) string {
	text := param.Name
	if param.InPlace {
		text = "inplace " + text
	}
	if param.KeywordOnly {
		text = "keyword " + text
	}
	if param.PositionalOnly {
		text = "positional " + text
	}
	if param.Default != nil {
		text += " = " + ValueText(*param.Default)
	}
	return text
}

func (p *printer) body(body []Stmt, more ...Expr) string {
	lines := []string{"{"}
	for _, stmt := range body {
		lines = append(lines, p.stmt(stmt))
	}
	for _, expr := range more {
		lines = append(lines, p.expr(expr))
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  ") + "\n}"
}

func (p *printer) otherwise(body []Stmt) string {
	if len(body) == 0 {
		return ""
	}
	return " else " + p.body(body)
}

func (p *printer) stmt(stmt Stmt) string {
	switch s := stmt.(type) {
	case *Assign:
		return s.Name + " = " + p.expr(s.Value)
	case *If:
		return "if " + p.expr(s.Test) + " " + p.body(s.Then) + p.otherwise(s.Else)
	case *While:
		return "while " + p.expr(s.Test) + " " + p.body(s.Body)
	case *For:
		return "for " + s.Name + " in " + p.expr(s.Over) + " " + p.body(s.Body)
	case *Break:
		return "break"
	case *Continue:
		return "continue"
	case *Return:
		return "return " + p.expr(s.Value)
	case *Raise:
		return "raise " + s.Exception[0]
	case *Halt:
		return "halt " + strconv.Quote(s.Why.Construct)
	case *Try:
		words := []string{"try", p.body(s.Body)}
		for _, handler := range s.Handlers {
			words = append(words, "catch", strings.Join(handler.Classes, ", "), p.body(handler.Body))
		}
		return strings.Join(words, " ") + p.otherwise(s.Else)
	}
	return "?"
}

func (p *printer) expr(expr Expr) string {
	switch e := expr.(type) {
	case *Const:
		return ValueText(e.Value)
	case *Var:
		return e.Name
	case *Prim:
		head := string(e.Op)
		if e.Class != nil {
			head += "[" + e.Class.Name + "]"
		}
		if e.Name != "" {
			head += "[" + e.Name + "]"
		}
		return head + "(" + commas(e.Args, p.expr) + ")"
	case *Call:
		return "call " + p.name(e.Function) + "(" + commas(e.Args, p.expr) + ")"
	case *Cond:
		return "(" + p.expr(e.Test) + " ? " + p.expr(e.Then) + " : " + p.expr(e.Else) + ")"
	case *Block:
		return "do " + p.body(e.Body, e.Result)
	}
	return "?"
}

// ValueText prints a value much as Python does. Values of different types never print alike.
func ValueText(v value.Value) string {
	switch v.Kind {
	case value.None:
		return "None"
	case value.Bool:
		if v.True() {
			return "True"
		}
		return "False"
	case value.Int:
		return v.Int.String()
	case value.Float:
		return fmt.Sprintf("float(%v)", v.Float())
	case value.Str:
		return strconv.Quote(v.Text)
	case value.List:
		return "[" + commas(v.Items, ValueText) + "]"
	case value.Tuple:
		if len(v.Items) == 1 {
			return "(" + ValueText(v.Items[0]) + ",)"
		}
		return "(" + commas(v.Items, ValueText) + ")"
	case value.Set, value.FrozenSet:
		return typeName(v) + "(" + commas(slices.SortedFunc(slices.Values(v.Items), byText), ValueText) + ")"
	case value.Dict:
		return "{" + commas(slices.Collect(slices.Chunk(v.Items, 2)), entryText) + "}"
	case value.Enum:
		return v.Text + "." + v.At(0).Text
	case value.Record:
		return v.Text + ValueText(v.At(0))
	default:
		return fmt.Sprintf("foreign(%q)", v.Encode())
	}
}

func byText(a, b value.Value) int { return strings.Compare(ValueText(a), ValueText(b)) }

func entryText(entry []value.Value) string { return ValueText(entry[0]) + ": " + ValueText(entry[1]) }

func commas[T any](all []T, show func(T) string) string {
	texts := make([]string, len(all))
	for i, item := range all {
		texts[i] = show(item)
	}
	return strings.Join(texts, ", ")
}
