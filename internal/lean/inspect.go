package lean

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

//go:embed Inspect.lean
var inspectorSource string

const inspectorModule = "ProofmarkInspect"

// An unreadableError says that compiled modules are not as Lean writes them, or were too much to read.
type unreadableError struct{ cause, limit string }

func (e *unreadableError) Error() string { return "the compiled modules cannot be read: " + e.cause }

// inspect reads a build in a process that runs none of its code, so what that prints is proofmark's own word.
func (b *Base) inspect(ctx context.Context, build *Build) (*environment, error) {
	program, err := b.Compile(ctx, inspectorModule, inspectorSource)
	if err != nil {
		return nil, err
	}
	modules := build.builtModules()
	result, err := b.complete(ctx, Job{
		Args: append([]string{"--run", "Main.lean"}, modules...), Files: Files{"Main.lean": "import " + inspectorModule},
		Build: build, Libraries: []string{program},
	})
	if err != nil {
		return nil, err
	}
	defer result.close()
	if !result.succeeded() {
		return nil, &unreadableError{result.complaint(), result.Limit}
	}
	env, err := parseEnvironment(result.stdout, modules)
	if err != nil {
		return nil, &unreadableError{cause: err.Error()}
	}
	for _, u := range env.units {
		u.file = build.byName[u.Module].file
	}
	return env, nil
}

func parseEnvironment(output string, modules []string) (*environment, error) {
	env := &environment{byModule: map[string]*unit{}, byName: map[string][]*constant{}}
	decoder := json.NewDecoder(strings.NewReader(output))
	for _, name := range modules {
		u := &unit{env: env}
		if err := decoder.Decode(u); err != nil {
			return nil, err
		}
		if u.Module != name || !u.isWellFormed() {
			return nil, fmt.Errorf("the account of %s is malformed", name)
		}
		env.add(u)
	}
	var last struct{ Library map[string]libraryConstant }
	if err := decoder.Decode(&last); err != nil || last.Library == nil || decoder.More() {
		return nil, errors.New("the account of the libraries is malformed")
	}
	env.library = last.Library
	for _, u := range env.units {
		u.findVisible()
	}
	return env, nil
}

func (u *unit) isWellFormed() bool {
	areBelow := func(ids []int, end int) bool {
		return !slices.ContainsFunc(ids, func(id int) bool { return id < 0 || id >= end })
	}
	for i, n := range u.Nodes {
		if !areBelow(n.Children, i) || n.Tag == "app" && len(n.Children) != 2 || n.Tag == "fun" && len(n.Children) != 2 {
			return false
		}
	}
	return !slices.ContainsFunc(u.Constants, func(c *constant) bool {
		return c == nil || len(c.Terms) == 0 || !areBelow(c.Terms, len(u.Nodes)) || len(c.Place) != 0 && len(c.Place) != placeLength
	})
}
