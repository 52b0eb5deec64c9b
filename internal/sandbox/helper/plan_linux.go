package helper

import (
	"errors"
	"slices"
	"strconv"
)

// GuestID is the user and group of a guest with its own mounts.
const GuestID = "1000"

// A Plan tells the helper how to confine itself and what to run. It travels as
// key=value arguments, which keep paths that are not UTF-8 intact.
type Plan struct {
	Parent      int64
	User, Group int64 // on the host
	LandlockABI int64 // 0 for none
	OwnMounts   bool
	Suite       bool
	Scratch     string
	// Workshop is a host folder that is mounted as Scratch, in place of a tmpfs.
	Workshop string
	View     View
	// Tree is overlaid at TreeAt. If that fails, ViewWithTree replaces View.
	Tree, TreeAt string
	ViewWithTree View
	// Files are made for a suite with its own mounts, as paths and contents by turns.
	Files  []string
	Filter string // see EncodeInstruction

	Memory, StackBytes, OpenFiles, Processes, ScratchBytes, ScratchFiles int64

	Argv, Env []string
	Canary    string // when set, try the canaries on this file instead of running Argv
}

// A View is the part of the host's files that a guest sees. Its paths are absolute and clean.
type View struct {
	Roots  []string // through no link, and none inside another or inside a hidden path
	Links  []string // the symbolic links on the way to them, as paths and targets by turns
	Hidden []string // inside roots; they need not exist
	// These were made for a suite. The folders are writable.
	ownFiles, ownFolders []string
}

// HasInit reports whether the guest may fork, under a first process whose end is the end of them all.
func (p *Plan) HasInit() bool { return p.Suite && p.OwnMounts }

func (p *Plan) fields() map[string]any {
	return map[string]any{
		"parent": &p.Parent, "user": &p.User, "group": &p.Group, "landlock": &p.LandlockABI,
		"mounts": &p.OwnMounts, "suite": &p.Suite, "scratch": &p.Scratch, "file": &p.Files, "filter": &p.Filter,
		"read": &p.View.Roots, "link": &p.View.Links, "hide": &p.View.Hidden, "tree": &p.Tree, "tree-at": &p.TreeAt,
		"or-read": &p.ViewWithTree.Roots, "or-link": &p.ViewWithTree.Links, "or-hide": &p.ViewWithTree.Hidden,
		"memory": &p.Memory, "stack": &p.StackBytes, "open": &p.OpenFiles, "processes": &p.Processes,
		"space": &p.ScratchBytes, "names": &p.ScratchFiles, "arg": &p.Argv, "env": &p.Env, "canary": &p.Canary,
		"workshop": &p.Workshop,
	}
}

// Encode returns the helper's arguments, its name first.
func (p *Plan) Encode() []string {
	args := []string{Name}
	for key, field := range p.fields() {
		switch field := field.(type) {
		case *int64:
			args = append(args, key+"="+strconv.FormatInt(*field, 10))
		case *bool:
			args = append(args, key+"="+strconv.FormatBool(*field))
		case *string:
			args = append(args, key+"="+*field)
		case *[]string:
			for _, item := range *field {
				args = append(args, key+"="+item)
			}
		}
	}
	return args
}

func (p *Plan) decode(args []string) (err error) {
	fields := p.fields()
	for _, arg := range args {
		key, value := cutAtEquals(arg)
		switch field := fields[key].(type) {
		case *int64:
			*field, err = strconv.ParseInt(value, 10, 64)
		case *bool:
			*field, err = strconv.ParseBool(value)
		case *string:
			*field = value
		case *[]string:
			*field = append(*field, value)
		default:
			err = errors.New("unknown helper argument " + strconv.Quote(arg))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cutAtEquals(arg string) (key, value string) {
	for i := range len(arg) {
		if arg[i] == '=' {
			return arg[:i], arg[i+1:]
		}
	}
	return arg, ""
}

// within reports whether a clean path is a folder, which is not the top one, or lies under it.
func within(path, folder string) bool {
	return path == folder || len(path) > len(folder) && path[:len(folder)] == folder && path[len(folder)] == '/'
}

func (v *View) shows(path string) bool {
	return slices.ContainsFunc(v.Roots, func(root string) bool { return within(path, root) })
}

// touches reports whether anything of the host's is shown at, above or below a path.
func (v *View) touches(path string) bool {
	meets := func(other string) bool { return within(other, path) || within(path, other) }
	for link := range slices.Chunk(v.Links, 2) {
		if meets(link[0]) {
			return true
		}
	}
	return slices.ContainsFunc(v.Roots, meets)
}
