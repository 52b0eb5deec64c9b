// Package patch holds a change to a project's files: it shows one as a diff, keeps it inside the
// project, and writes all of it or none.
package patch

// File is the whole content of one file, before and after.
type File struct {
	Path string  // from the root, with slashes, as Confine gives it
	Old  *string // nil for a new file
	New  string
}

// Patch names each file once.
type Patch []File

func (f File) changes() bool { return f.Old == nil || *f.Old != f.New }
