package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"proofmark/internal/ledger"
	"proofmark/internal/scratch"
)

// maxStoredBytes is room for a source, or for the largest input as a counterexample.
const maxStoredBytes = 64 << 20

// stamp starts every JSON file that the gateway keeps.
type stamp struct {
	Schema string `json:"schema"`
}

func (g *Gateway) path(parts ...string) string {
	return filepath.Join(append([]string{ledger.OwnFolder(g.Root)}, parts...)...)
}

// readFile waits for no pipe.
func readFile(path string) (content []byte, err error) {
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxStoredBytes) {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", filepath.Base(path), maxStoredBytes>>20)
	}
	if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w)", filepath.Base(path), ledger.Cause(err))
	}
	return content, nil
}

func readJSON(path, schema string, target any) error {
	content, err := readFile(path)
	if err != nil {
		return err
	}
	var found stamp
	switch err = json.Unmarshal(content, &found); {
	case err == nil && found.Schema != "" && found.Schema != schema:
		return fmt.Errorf("%s is of a kind that this proofmark does not know", filepath.Base(path))
	case err != nil || found.Schema == "" || json.Unmarshal(content, target) != nil:
		return fmt.Errorf("%s is damaged", filepath.Base(path))
	default:
		return nil
	}
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// refuseLinks keeps a cloned project from aiming the gateway's writes at other files.
func (g *Gateway) refuseLinks(path string) error {
	for own := g.path(); len(path) > len(own); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a special file", filepath.Base(path))
		}
	}
	return nil
}

// writeFile makes private folders, since a counterexample may hold what a grant gave.
func (g *Gateway) writeFile(path string, content []byte) error {
	err := ledger.MakeOwnFolder(g.path())
	if err == nil {
		err = g.refuseLinks(filepath.Dir(path))
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = scratch.Replace(path, content)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s (%w); check its folder's permissions and the disk", path, ledger.Cause(err))
	}
	return nil
}

func (g *Gateway) writeJSON(path string, record any) error {
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return g.writeFile(path, append(content, '\n'))
}
