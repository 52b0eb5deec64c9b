package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLinks is Linux's limit for one path.
const maxLinks = 40

// Confine turns a name that is absolute or relative to root into the path, from root and with slashes,
// of the file that it really means. That file is regular or does not exist yet, and is in the project.
func Confine(root, name string) (string, error) {
	if name == "" {
		return "", errors.New("the path is empty; name a file in the project")
	}
	if isUnreadable(name) {
		return "", fmt.Errorf("the path %+q has a control character or is not UTF-8; use a plain name", name)
	}
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return "", fmt.Errorf("cannot open the project (%w); check that its folder exists", err)
	}
	target, err := resolve(root, name)
	if err != nil {
		return "", fmt.Errorf("cannot follow the path %s (%w); name a file in the project", name, err)
	}
	inside, err := filepath.Rel(root, target)
	climbsOut := !filepath.IsAbs(name) && !filepath.IsLocal(name)
	if err != nil || climbsOut || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s leaves the project; name a file inside it", name)
	}
	inside = filepath.ToSlash(inside)
	if isUnreadable(inside) {
		return "", fmt.Errorf("%s leads to %+q, which has a control character or is not UTF-8; use a plain name", name, inside)
	}
	folder := reservedPart(inside)
	if folder == "" && !filepath.IsAbs(name) {
		folder = reservedPart(filepath.ToSlash(name)) // .git may itself be a link
	}
	if folder != "" {
		return "", fmt.Errorf("%s is in %s, which a patch may not touch; name a source file", name, folder)
	}
	if info, err := os.Lstat(target); os.IsPathSeparator(name[len(name)-1]) || err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file; name a source file", name)
	}
	return inside, nil
}

func isUnreadable(name string) bool {
	return !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool {
		return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	})
}

// reservedPart also knows the other spellings of a name: macOS ignores format characters, and
// Windows a stream's name and final dots and spaces.
func reservedPart(path string) string {
	for part := range strings.SplitSeq(path, "/") {
		part, _, _ = strings.Cut(part, ":")
		part = strings.Join(strings.FieldsFunc(part, func(r rune) bool { return unicode.Is(unicode.Cf, r) }), "")
		switch strings.ToLower(strings.TrimRight(part, ". ")) {
		case ".git", "git~1":
			return ".git"
		case ".proofmark", "proofm~1":
			return ".proofmark"
		}
	}
	return ""
}

// resolve follows name from a folder as the kernel would. Unlike filepath.EvalSymlinks it goes on past
// what does not exist, so it tells where a new file, or a dangling link's target, would be made.
func resolve(at, name string) (string, error) {
	var parts []string
	enter := func(path string) {
		if filepath.IsAbs(path) {
			volume := filepath.VolumeName(path)
			at, path = volume+string(filepath.Separator), path[len(volume):]
		}
		parts = append(strings.Split(filepath.ToSlash(path), "/"), parts...)
	}
	enter(name)
	for links := 0; len(parts) > 0; {
		next := filepath.Join(at, parts[0])
		parts = parts[1:]
		info, err := os.Lstat(next)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return "", cause(err)
		case err != nil || info.Mode()&fs.ModeSymlink == 0:
			at = next
		case links == maxLinks:
			return "", errors.New("its links form a loop")
		default:
			target, err := os.Readlink(next)
			if err != nil {
				return "", cause(err)
			}
			links++
			enter(target)
		}
	}
	return at, nil
}

// cause drops the operation and the path, which may be a draft's or say where the project is.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return failure.Err
	}
	return err
}
