package broker

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	textSuffix = ".txt"
	maxLinks   = 8

	// One message for every cause, so that a link cannot be used to learn what exists outside.
	noSuchFile Refusal = "requested_path names no readable, regular .txt file inside the granted folder"
)

type reader struct {
	folder   string
	base     string // the folder as a POSIX path, which is how the tool sees it
	maxBytes int
}

func newReader(g Grants, _ Options) (server, error) {
	folder := g.one(keyBaseDir)
	return reader{folder: folder, base: path.Join("/", filepath.ToSlash(folder)), maxBytes: g.contentCap()}, nil
}

func (r reader) serve(ctx context.Context, fields request, tool Tool) (json.RawMessage, error) {
	name, err := nameBelow(r.base, fields.text("requested_path"))
	if err != nil {
		return nil, err
	}
	text, err := r.read(name)
	if err != nil {
		return nil, err
	}
	fields["base_dir"] = r.base
	fields["file_map"] = map[string]string{path.Join(r.base, name): text}
	return expectText(ctx, tool, fields, text, "the requested file's text")
}

// nameBelow returns the normal form of a requested path, relative to a clean, absolute base.
func nameBelow(base, requested string) (string, error) {
	if requested == "" || path.IsAbs(requested) || strings.ContainsRune(requested, 0) {
		return "", Refusal("requested_path must be a relative path without NUL")
	}
	name, below := strings.CutPrefix(path.Join(base, requested), strings.TrimSuffix(base, "/")+"/")
	if !below || name == "" {
		return "", Refusal("requested_path does not lie inside the granted folder")
	}
	if !strings.HasSuffix(name, textSuffix) {
		return "", Refusal("requested_path must end in .txt")
	}
	return name, nil
}

func (r reader) read(name string) (string, error) {
	root, err := os.OpenRoot(r.folder)
	if err != nil {
		return "", Refusal("the granted folder (base_dir) cannot be opened")
	}
	defer root.Close()
	name, err = filepath.Localize(name)
	if err != nil {
		return "", noSuchFile
	}
	name, found := followLinks(root, name)
	if found == nil {
		return "", noSuchFile
	}
	// The name may have been replaced since: by a FIFO, whose opening would block, or by a link.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", noSuchFile
	}
	defer file.Close()
	if opened, err := file.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(found, opened) {
		return "", noSuchFile
	}
	return readText(file, r.maxBytes, "the file")
}

// followLinks finds the regular file that a name leads to through .txt names only, or returns nil.
// The root by itself would follow notes.txt to a key file beside it.
func followLinks(root *os.Root, name string) (string, fs.FileInfo) {
	for range maxLinks + 1 {
		info, err := root.Lstat(name)
		if err != nil {
			break
		}
		if info.Mode().IsRegular() {
			return name, info
		}
		target, err := root.Readlink(name)
		if err != nil || filepath.IsAbs(target) || !strings.HasSuffix(target, textSuffix) {
			break
		}
		folder, _ := filepath.Split(name)
		name = folder + target // not cleaned: after a linked folder, ".." is that folder's real parent
	}
	return "", nil
}
