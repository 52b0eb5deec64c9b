package project

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// setSandbox takes a back end's name, or a table.
func (s *Settings) setSandbox(value any) (err error) {
	table, isTable := value.(map[string]any)
	if !isTable {
		s.Sandbox, err = quoted(value)
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		switch key {
		case "backend":
			s.Sandbox, err = quoted(table[key])
		case "image":
			s.Image, err = quoted(table[key])
		case "env":
			s.Env, err = parseEnv(table[key])
		default:
			err = UnknownKey(key, "backend", "env", "image")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func parseEnv(value any) (env []string, err error) {
	table, isTable := value.(map[string]any)
	if !isTable {
		return nil, errors.New(`not a table; write env = { NAME = "value" }`)
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		text, err := quoted(table[name])
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case !variableName.MatchString(name):
			return nil, fmt.Errorf("%q cannot name a variable; use letters, digits and underscores", name)
		case strings.Contains(text, "\x00"):
			return nil, fmt.Errorf("%s: a variable cannot hold a zero byte; remove it", name)
		}
		env = append(env, name+"="+text)
	}
	return env, nil
}
