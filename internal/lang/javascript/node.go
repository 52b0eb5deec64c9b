package javascript

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/sandbox"
)

// NodeOverride is the environment variable that names a Node.
const NodeOverride = "PROOFMARK_NODE"

const (
	oldestNode = 18
	probeTime  = 20 * time.Second
)

//go:embed probe.js
var probe string

// Node is the user's own.
type Node struct {
	Path    string // of the real program, behind any link or shim
	Version string // such as 20.20.2
	// Libraries are the folders, outside the system's, from which it loads shared objects, as conda's and Nix's do.
	Libraries []string
}

// FindNode returns the Node that NodeOverride names, or else the one on PATH. Its error is a *lang.Unavailable.
func FindNode(ctx context.Context) (*Node, error) {
	cure := fmt.Sprintf("install Node %d or later, or name one with %s", oldestNode, NodeOverride)
	named := os.Getenv(NodeOverride)
	path, err := exec.LookPath(named)
	if named == "" {
		if path, err = exec.LookPath("node"); err != nil {
			return nil, &lang.Unavailable{Reason: "there is no node on PATH; " + cure}
		}
	} else if err != nil {
		return nil, &lang.Unavailable{Reason: fmt.Sprintf("there is no program at %q, which %s names; mend or unset it", named, NodeOverride)}
	}
	node, err := probeNode(ctx, path)
	if err != nil {
		return nil, &lang.Unavailable{Reason: fmt.Sprintf("%s does not work as Node (%v); %s", path, err, cure)}
	}
	if node.major() < oldestNode {
		return nil, &lang.Unavailable{Reason: fmt.Sprintf("%s is Node %s, which is too old; %s", path, node.Version, cure)}
	}
	return node, nil
}

func probeNode(ctx context.Context, path string) (*Node, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	node, resolved := &Node{}, realPath(path)
	entry := cacheEntry("node", probe, lang.Stamp(resolved))
	if entry.read(node) && node.Path == resolved {
		return node, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	command := exec.CommandContext(ctx, path, "-p", probe)
	// This is outside the sandbox. In a project a version manager's shim would run what that names, and NODE_OPTIONS could load its code.
	command.Dir, command.WaitDelay = filepath.VolumeName(path)+string(filepath.Separator), time.Second
	command.Env = slices.DeleteFunc(command.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "NODE_OPTIONS=") || strings.HasPrefix(entry, "PWD=")
	})
	output, err := command.Output()
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), node); err != nil || !filepath.IsAbs(node.Path) {
		return nil, fmt.Errorf("it printed %.60q", output)
	}
	if node.Path = realPath(node.Path); node.Path == resolved { // a shim may choose another next time
		entry.write(node)
	}
	return node, nil
}

func (n *Node) major() int {
	major, _, _ := strings.Cut(n.Version, ".")
	number, _ := strconv.Atoi(major)
	return number
}

// Job returns what a sandbox needs to run this Node. It has no arguments yet, and sees no packages.
func (n *Node) Job() sandbox.Job {
	prefix := filepath.Dir(filepath.Dir(n.Path))
	job := sandbox.Job{
		Path: n.Path, Env: []string{"TZ=UTC"}, Limits: sandbox.Limits{IsResident: true},
		// Distributions keep some of Node's own modules outside the program.
		Read: append([]string{n.Path, filepath.Join(prefix, "share", "nodejs"), filepath.Join(prefix, "share", "icu")}, n.Libraries...),
	}
	if len(n.Libraries) > 0 { // with no /proc the loader cannot find them from the program's place
		job.Env = append(job.Env, "LD_LIBRARY_PATH="+strings.Join(n.Libraries, ":"))
	}
	return job
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// release is the version without a suffix such as -nightly.
func (n *Node) release() string {
	release, _, _ := strings.Cut(n.Version, "-")
	return release
}
