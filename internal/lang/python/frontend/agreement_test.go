package frontend

import (
	"os"
	"slices"
	"testing"

	"proofmark/internal/core/ir"
	"proofmark/internal/core/value"
)

func TestTranslationsAgreeWithCPython(t *testing.T) { checkAgreement(t, "testdata/exact.py", false) }

func TestWhatIsNotTranslatedGetsStuck(t *testing.T) { checkAgreement(t, "testdata/partial.py", true) }

func checkAgreement(t *testing.T, path string, mayGetStuck bool) {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	program, err := loadTree(string(source), python(t, "parse", string(source))[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range python(t, "run", string(source))[0].Items {
		t.Run(function.At(0).Text, func(t *testing.T) {
			f, err := program.Function(function.At(0).Text)
			if err == nil {
				err = ir.Validate(f)
			}
			if err != nil {
				t.Fatal(err)
			}
			for _, call := range function.At(1).Items {
				got := ir.Run(f, call.At(0).Items, 1_000_000)
				if (got.Ending != ir.Stuck || !mayGetStuck) && !agrees(got, call.At(1), call.At(2).Texts(), call.At(3)) {
					t.Fatalf("on %.200s the IR %v %s %v, but CPython gives %s %v\n%v", ir.ValueText(call.At(0)),
						got.Ending, ir.ValueText(got.Value), got.Exception, ir.ValueText(call.At(1)), call.At(2).Texts(), f)
				}
			}
		})
	}
}

// agrees compares encodings, which tell True from 1.
func agrees(got ir.Result, result value.Value, lineage []string, left value.Value) bool {
	if value.Of(value.Tuple, got.Left...).Encode() != left.Encode() {
		return false
	}
	if len(lineage) > 0 {
		return got.Ending == ir.Raised && slices.Equal([]string(got.Exception), lineage)
	}
	return got.Ending == ir.Returned && got.Value.Encode() == result.Encode()
}
