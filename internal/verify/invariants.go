package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"proofmark/internal/core/verdict"
)

// InvariantsClaim names the claim that a candidate keeps the global invariants.
const InvariantsClaim = "invariants"

const maxViolationsListed = 12

// DefaultInvariants allow the standard modules that pure code commonly needs.
func DefaultInvariants() *verdict.Invariants {
	return &verdict.Invariants{Imports: []string{
		"__future__", "abc", "ast", "base64", "bisect", "collections", "collections.abc", "copy", "dataclasses", "decimal", "enum",
		"fractions", "functools", "heapq", "ipaddress", "itertools", "json", "keyword", "math", "numbers", "operator", "posixpath",
		"re", "string", "textwrap", "typing", "unicodedata", "urllib.parse",
	}}
}

// DescribeInvariants states every rule, for whoever is to write the code.
func DescribeInvariants(invariants *verdict.Invariants) string {
	if invariants == nil {
		return ""
	}
	return `The file's syntax tree is held to these rules before any of it runs.
- The modules that it may import: ` + cmp.Or(strings.Join(invariants.Imports, ", "), "none") + `. No relative or star imports, and none in a class body.
- Use a module only as module.name, for its public names. Do not pass a module around, change it, or reach another through it.
- From posixpath use only what works on text, such as join, normpath, isabs, split, splitext and commonpath: not abspath, realpath, exists or expanduser.
- No I/O: no open, print, input, breakpoint, help or exit.
- No dynamic code or look-up: no eval, exec, compile, __import__, getattr, setattr, delattr, globals, locals, vars or three-argument type; no operator.attrgetter or methodcaller, string.Formatter, functools.singledispatch or update_wrapper, dataclasses.make_dataclass, typing.get_type_hints, get_args or ForwardRef. re.compile and ast.parse are fine.
- No dunder attributes such as __dict__, __globals__ or __subclasses__ (__name__, __class__, __init__ and operators' methods are fine), no private attributes but the file's own, and none of frames, generators or tracebacks.
- Call str.format only on a literal or a constant; f-strings are fine.
- No state that outlives a call: no global statement, no functools.cache or lru_cache on a top-level function or a method, no decimal.getcontext, and no function may change a module-level value, a class or function attribute, or a default argument.
Module constants, private helpers, classes, and nested functions with nonlocal are all fine.`
}

// invariantsClaim returns nil if there are none to keep, or if the candidate does not parse, which another claim says.
func (s *session) invariantsClaim() (*verdict.Claim, error) {
	invariants := s.request.Settings.Invariants
	if invariants == nil || s.candidate.Problem() != nil {
		return nil, nil
	}
	violations, err := s.candidate.Violations(invariants.Imports)
	if err != nil {
		return nil, err
	}
	// The space keeps the subject apart from any function's.
	claim := &verdict.Claim{Subject: InvariantsClaim + " gate", File: s.request.Candidate, Name: InvariantsClaim, Kind: verdict.KindStatic, Method: verdict.Static}
	if len(violations) == 0 {
		claim.Status, claim.Scope = verdict.Supported, "allowed imports only, and no I/O, dynamic code, introspection or global state in the syntax tree"
		return claim, nil
	}
	var places, cures []string
	for _, violation := range violations[:min(len(violations), maxViolationsListed)] {
		place := fmt.Sprintf("line %d %s", violation.Line, violation.Deed)
		if !slices.Contains(cures, violation.Cure) {
			place, cures = place+" ("+violation.Rule+")", append(cures, violation.Cure)
		}
		places = append(places, place)
	}
	if more := len(violations) - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	claim.Status, claim.Line = verdict.Failed, violations[0].Line
	claim.Reason, claim.Cure = strings.Join(places, "; "), strings.Join(cures, "; ")
	return claim, nil
}
