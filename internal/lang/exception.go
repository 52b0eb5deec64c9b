package lang

import (
	"slices"
	"strings"

	"proofmark/internal/core/value"
)

// Exception is what a call raised.
type Exception struct {
	Classes    []string // its own and then its bases; a built-in one is qualified
	Attributes []string // in a comparison, its public ones, each as name=value
	Message    string
	Deliberate bool // from the code's own raise or assert

	// IsAny says that it is a port's, and will do in place of any of its spec's.
	IsAny bool
	// Words are those of the language that raised it. They are nil for one that a spec only declares.
	Words *Words

	// At most one of these says what stood in its way.
	Missing, Denied, Absent string
}

// Name is the exception's class, as the user writes it.
func (e *Exception) Name() string { return ClassName(e.Classes[0]) }

// Is reports whether the exception is of a class or of a subclass of it.
func (e *Exception) Is(class string) bool { return slices.Contains(e.Classes, class) }

// Meets reports whether the exception will do where a class is demanded.
func (e *Exception) Meets(class string) bool { return e.IsAny || e.Is(class) }

// Value is the exception as one part of a larger outcome.
func (e *Exception) Value() value.Value {
	failure := value.OfStrs(slices.Concat(e.Classes, e.Attributes))
	failure.Kind, failure.Text = value.Failure, e.Message
	return failure
}

// ExceptionOf is the inverse of Value.
func ExceptionOf(failure value.Value) *Exception {
	traits := failure.Texts()
	end := slices.IndexFunc(traits, func(trait string) bool { return strings.Contains(trait, "=") })
	if end < 1 {
		end = len(traits)
	}
	return &Exception{Classes: traits[:end], Attributes: traits[end:], Message: failure.Text}
}

// Matches reports whether the exception will do in place of another.
func (e *Exception) Matches(want *Exception, tolerance value.Tolerance) bool {
	if !tolerance.Exact {
		return e.Meets(want.Classes[0])
	}
	return value.LostTrait(want.Value(), e.Value()) == ""
}

// Contrast describes two exceptions by what sets them apart, where their names do not.
func Contrast(want, got *Exception) (expected, actual string) {
	lost := value.LostTrait(want.Value(), got.Value())
	if lost == "" || lost == want.Classes[0] {
		return want.String(), got.String()
	}
	had, has := "a subclass of "+ClassName(lost), "no subclass of "+ClassName(lost)
	if name, _, isAttribute := strings.Cut(lost, "="); isAttribute {
		had, has = lost, "another "+name
		if at := slices.IndexFunc(got.Attributes, func(each string) bool { return strings.HasPrefix(each, name+"=") }); at >= 0 {
			has = got.Attributes[at]
		}
	}
	remarked := func(e *Exception, remark string) string {
		return e.Name() + " (" + remark + ")" + strings.TrimPrefix(e.String(), e.Name())
	}
	return remarked(want, had), remarked(got, has)
}

func (e *Exception) String() string {
	if e.Message == "" {
		return e.Name()
	}
	return e.Name() + ": " + e.Message
}

// ClassName drops the qualifier of a built-in class.
func ClassName(class string) string { return class[strings.LastIndex(class, ".")+1:] }

// DecodeException reads the exception that a dict describes, or returns nil.
func DecodeException(v value.Value) *Exception {
	classes := listed(v.Get("classes"), maxListed)
	if len(classes) == 0 {
		return nil
	}
	return &Exception{
		Classes: value.Of(value.List, classes...).Texts(), Message: v.Get("message").Text, Deliberate: v.Get("deliberate").True(),
		Attributes: value.Of(value.List, listed(v.Get("attributes"), maxListed)...).Texts(),
		Missing:    v.Get("missing").Text, Denied: v.Get("denied").Text, Absent: v.Get("absent").Text,
	}
}
