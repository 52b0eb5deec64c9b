package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pelletier/go-toml/v2"

	"proofmark/internal/core/verdict"
)

const (
	ownFile    = "proofmark.toml"
	sharedFile = "pyproject.toml"
)

// Settings are a project's defaults for flags. A zero field is one that it does not set.
type Settings struct {
	File    string // where they were read
	Python  string
	Sandbox string
	Image   string // for a container
	Budget  time.Duration
	Seed    *uint64
	Require verdict.Status

	Env          []string // NAME=value for the sandbox, sorted
	TestsTimeout time.Duration

	// Agent is that table as it was written. The package that uses it reads it.
	Agent map[string]any

	gates      map[Gate]bool
	excluded   []pattern
	tolerances []tolerance
}

// SettingsIn reads the settings that apply in a folder of a copy of the project. The folder, which is
// named from the root, need not exist. File and a relative Python are returned from the root too, since
// the copy holds no interpreter.
func SettingsIn(tree, dir string) (Settings, error) {
	tree = filepath.Clean(tree)
	settings, err := nearestSettings(filepath.Join(tree, dir), tree, os.ReadFile)
	inTree := tree + string(filepath.Separator)
	if err != nil {
		return Settings{}, errors.New(strings.ReplaceAll(err.Error(), inTree, ""))
	}
	settings.File = strings.TrimPrefix(settings.File, inTree)
	if inside, err := filepath.Rel(tree, settings.Python); err == nil && strings.HasPrefix(settings.Python, filepath.Dir(tree)+string(filepath.Separator)) {
		settings.Python = "." + string(filepath.Separator) + inside
	}
	return settings, nil
}

// SettingsFrom gives what Open would in a folder, were the files as read gives them. Both take paths from the root.
func SettingsFrom(root, dir string, read func(file string) ([]byte, error)) (Settings, error) {
	return nearestSettings(filepath.Join(root, dir), root, func(file string) ([]byte, error) {
		inside, _ := filepath.Rel(root, file) // it was joined to the root
		return read(filepath.ToSlash(inside))
	})
}

// MayHoldSettings goes by a file's name.
func MayHoldSettings(file string) bool {
	return filepath.Base(file) == ownFile || filepath.Base(file) == sharedFile
}

// ParseBudget reads a duration such as 30s or 2m. A bare number counts seconds.
func ParseBudget(text string) (time.Duration, error) {
	spelled := text
	if strings.Trim(text, "0123456789.") == "" {
		spelled += "s"
	}
	budget, err := time.ParseDuration(spelled)
	if err != nil || budget <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration; write one such as 500ms, 30s or 2m", text)
	}
	return budget, nil
}

// nearestSettings reads the first settings on the way from dir up to root. Files are not merged.
func nearestSettings(dir, root string, read func(file string) ([]byte, error)) (Settings, error) {
	for parent := range upwards(dir) {
		for _, name := range []string{ownFile, sharedFile} {
			file := filepath.Join(parent, name)
			table, err := readTable(file, read)
			if err != nil {
				return Settings{}, err
			}
			if table != nil {
				folder, _ := filepath.Rel(root, parent)
				return parseSettings(file, filepath.ToSlash(folder), table)
			}
		}
		if parent == root {
			break
		}
	}
	return Settings{}, nil
}

// readTable returns nil if the file is absent or holds nothing of ours.
func readTable(file string, read func(file string) ([]byte, error)) (map[string]any, error) {
	text, err := read(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); make it a readable file", file, errors.Unwrap(err))
	}
	shared := filepath.Base(file) == sharedFile
	if shared && !bytes.Contains(text, []byte("proofmark")) {
		return nil, nil // other tools' mistakes are not ours to report
	}
	table := map[string]any{}
	if err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &table); err != nil {
		return nil, syntaxError(file, err)
	}
	if !shared {
		return table, nil
	}
	tools, _ := table["tool"].(map[string]any)
	ours, isTable := tools["proofmark"].(map[string]any)
	if !isTable && tools["proofmark"] != nil {
		return nil, fmt.Errorf("%s: tool.proofmark is not a table; put the settings under [tool.proofmark]", file)
	}
	return ours, nil
}

func syntaxError(file string, err error) error {
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		file = fmt.Sprintf("%s:%d", file, line)
	}
	return fmt.Errorf("%s is not valid TOML (%s); mend it", file, strings.TrimPrefix(err.Error(), "toml: "))
}

// parseSettings reads a file whose folder, from the root, is where its patterns start.
func parseSettings(file, folder string, table map[string]any) (Settings, error) {
	settings := Settings{File: file}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		if err := settings.set(key, table[key], folder); err != nil {
			return Settings{}, fmt.Errorf("%s: %s: %w", file, key, err)
		}
	}
	// A path means the same from any working directory; a bare name is looked up on PATH.
	if s := settings.Python; s != "" && filepath.Base(s) != s && !filepath.IsAbs(s) {
		settings.Python = filepath.Join(filepath.Dir(file), s)
	}
	return settings, nil
}

func (s *Settings) set(key string, value any, folder string) (err error) {
	switch key {
	case "python":
		s.Python, err = quoted(value)
	case "sandbox":
		err = s.setSandbox(value)
	case "agent":
		if s.Agent, _ = value.(map[string]any); s.Agent == nil {
			return errors.New("not a table; put its settings under [agent]")
		}
	case "exclude":
		s.excluded, err = parseExcluded(value, folder)
	case "gates":
		s.gates, err = parseGates(value)
	case "tolerances":
		s.tolerances, err = parseTolerances(value, folder)
	case "tests_timeout":
		s.TestsTimeout, err = ParseBudget(fmt.Sprint(value))
	case "budget":
		s.Budget, err = ParseBudget(fmt.Sprint(value))
	case "require":
		s.Require, err = verdict.ParseRequirement(fmt.Sprint(value))
	case "seed":
		seed, ok := value.(int64)
		if !ok || seed < 0 {
			return errors.New("not a seed; write a whole number from 0 up, without quotes")
		}
		s.Seed = new(uint64(seed))
	default:
		return UnknownKey(key, "agent", "budget", "exclude", "gates", "python", "require", "sandbox", "seed", "tests_timeout", "tolerances")
	}
	return err
}

func quoted(value any) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("%v is not a string; put it in quotes", value)
	}
	return text, nil
}
