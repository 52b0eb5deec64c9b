package broker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Grants are what the operator lets a tool touch. Only host may have several values.
type Grants map[string][]string

const (
	keyBaseDir  = "base_dir"
	keyDatabase = "database"
	keyTable    = "table"
	keyHost     = "host"
	keyLog      = "log"
	keyMaxBytes = "max_bytes"
	keyMaxNodes = "max_nodes"
)

const (
	defaultLogBytes     = 4096
	defaultContentBytes = 256 << 10
	mostBytes           = 1 << 20 // a worker cannot return more
	defaultNodes        = 32
	mostNodes           = 10_000
)

// ParseGrants reads KEY=VALUE pairs, makes their paths absolute and checks that what they name is there.
func ParseGrants(pairs []string) (Grants, error) {
	g := Grants{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if value == "" {
			return nil, fmt.Errorf("the grant %q has no value: write KEY=VALUE", pair)
		}
		switch key {
		case keyBaseDir, keyDatabase, keyLog:
			absolute, err := filepath.Abs(value)
			if err != nil {
				return nil, fmt.Errorf("grant %s: %w", key, err)
			}
			value = absolute
		case keyHost:
			if isVisibleASCII(value) { // some other letters have an ASCII lower case
				value = strings.ToLower(value)
			}
		}
		g[key] = append(g[key], value)
	}
	if err := g.validate(); err != nil {
		return nil, err
	}
	if err := g.checkTargets(); err != nil {
		return nil, err
	}
	return g, nil
}

// For returns a copy of the grants that a lane uses.
func (g Grants) For(laneName string) Grants {
	l, _ := findLane(laneName)
	used := Grants{}
	for _, key := range l.grants {
		if len(g[key]) > 0 {
			used[key] = slices.Clone(g[key])
		}
	}
	return used
}

// validate checks the grants' form. It looks at no file.
func (g Grants) validate() error {
	for _, key := range slices.Sorted(maps.Keys(g)) {
		for i, value := range g[key] {
			if err := validateGrant(key, value); err != nil {
				return fmt.Errorf("grant %q: %w", key+"="+value, err)
			}
			if i > 0 && key != keyHost {
				return fmt.Errorf("the grant %s is repeated: only host may be given more than once", key)
			}
			if slices.Contains(g[key][:i], value) {
				return fmt.Errorf("the grant %s=%s is repeated: give it once", key, value)
			}
		}
	}
	if len(g[keyDatabase]) != len(g[keyTable]) {
		return errors.New("the grants database and table go together: give both")
	}
	return nil
}

func validateGrant(key, value string) error {
	if value == "" || !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
		return errors.New("its value must be UTF-8 text without NUL")
	}
	switch key {
	case keyBaseDir, keyDatabase, keyLog:
		if !filepath.IsAbs(value) {
			return errors.New("its path must be absolute")
		}
	case keyTable:
	case keyHost:
		if !isHostName(value) {
			return errors.New("give one exact ASCII host name, such as api.example.com: no URL, port, wildcard, IP address or localhost")
		}
	case keyMaxBytes:
		return validateCount(value, mostBytes)
	case keyMaxNodes:
		return validateCount(value, mostNodes)
	default:
		return errors.New("unknown key: use base_dir, database, table, host, log, max_bytes or max_nodes")
	}
	return nil
}

func validateCount(value string, most int) error {
	if n, err := strconv.Atoi(value); err != nil || n < 1 || n > most {
		return fmt.Errorf("give a whole number from 1 to %d", most)
	}
	return nil
}

// checkTargets finds a mistyped path or table now, where the operator will see it.
func (g Grants) checkTargets() error {
	if folder := g.one(keyBaseDir); folder != "" && !isFolder(folder) {
		return fmt.Errorf("grant base_dir: %s is not a folder: name one that exists", folder)
	}
	if log := g.one(keyLog); log != "" {
		if !isFolder(filepath.Dir(log)) {
			return fmt.Errorf("grant log: %s is not a folder: create it first", filepath.Dir(log))
		}
		if info, err := os.Lstat(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("grant log: %w", err)
		} else if err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("grant log: %s is a link, folder or special file: name a regular file, or a new one", log)
		}
	}
	if database := g.one(keyDatabase); database != "" {
		if info, err := os.Stat(database); err != nil || !info.Mode().IsRegular() {
			return fmt.Errorf("grant database: %s is not a file: name a SQLite database that exists", database)
		}
		t, err := openTable(g)
		if err != nil {
			return err
		}
		defer t.close()
		if _, err := t.columns(context.Background()); err != nil {
			return fmt.Errorf("grant database: %s: %w", database, err)
		}
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (g Grants) one(key string) string {
	if len(g[key]) == 0 {
		return ""
	}
	return g[key][0]
}

func (g Grants) count(key string, fallback int) int {
	if n, err := strconv.Atoi(g.one(key)); err == nil {
		return n
	}
	return fallback
}

func (g Grants) contentCap() int { return g.count(keyMaxBytes, defaultContentBytes) }
func (g Grants) logCap() int     { return g.count(keyMaxBytes, defaultLogBytes) }
func (g Grants) nodeCap() int    { return g.count(keyMaxNodes, defaultNodes) }
