package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Gate names a check of a whole project that needs no spec.
type Gate string

// The gates.
const (
	GateSyntax          Gate = "syntax"
	GateSecurity        Gate = "security"
	GateImports         Gate = "imports"
	GateVulnerabilities Gate = "vulnerabilities"
	GateTests           Gate = "tests" // in a check; diff always runs them
)

var gatesByDefault = map[Gate]bool{GateSyntax: true, GateSecurity: true, GateImports: true, GateVulnerabilities: false, GateTests: false}

// Runs reports whether a gate is on.
func (s Settings) Runs(gate Gate) bool {
	if on, isSet := s.gates[gate]; isSet {
		return on
	}
	return gatesByDefault[gate]
}

// Demands reports whether a gate is turned on by name, so that the lack of its tool must refuse a run.
func (s Settings) Demands(gate Gate) bool { return s.gates[gate] }

func gateNames() (names []string) {
	for _, gate := range slices.Sorted(maps.Keys(gatesByDefault)) {
		names = append(names, string(gate))
	}
	return names
}

func parseGates(value any) (map[Gate]bool, error) {
	table, isTable := value.(map[string]any)
	if !isTable {
		return nil, errors.New("not a table; write gates = { vulnerabilities = true }")
	}
	gates := map[Gate]bool{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		on, isBool := table[name].(bool)
		if _, isKnown := gatesByDefault[Gate(name)]; !isKnown {
			return nil, fmt.Errorf("%s: %w", name, UnknownKey(name, gateNames()...))
		} else if !isBool {
			return nil, fmt.Errorf("%s: %v is neither true nor false; write one of those, without quotes", name, table[name])
		}
		gates[Gate(name)] = on
	}
	return gates, nil
}
