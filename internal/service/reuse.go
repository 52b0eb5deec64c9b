package service

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/python"
	"proofmark/internal/ledger"
	"proofmark/internal/project"
	"proofmark/internal/prove/z3"
)

// When a check of a project may take a file's verdict from the ledger.

// recall gives each part its earlier counterexamples and, if there is one, a run that stands for a new one.
func (r *projectRun) recall() error {
	if r.NoLedger || len(r.parts) == 0 {
		return nil
	}
	book, err := r.ledger()
	if err != nil {
		return err
	}
	trusted, _ := r.Keys.Trusted(nil) // with none, nothing is reused
	r.environment = r.describeEnvironment()
	disk := &disk{root: r.Root, digests: map[string]string{}}
	var all []*ledger.Wanted
	for _, p := range r.parts {
		p.Wanted = ledger.Wanted{
			Candidate: r.ProjectPath(disk.path(p.File)), Spec: r.ProjectPath(disk.path(p.Pair.Spec)),
			Key: r.key(p, disk.digest(p.File), disk.digest(p.Pair.Spec)),
			Fits: func(run *verdict.Report) bool {
				return !r.Afresh && r.environment != "" && p.isReusable() && disk.holds(run)
			},
		}
		all = append(all, &p.Wanted)
	}
	err = book.Recall(r.ctx, all, trusted)
	for _, p := range r.parts {
		// An older run never stands in for a newer one that was in doubt.
		if err != nil || p.Run != nil && (!isDecided(p.Run) || !hasTried(p.Run, p.Earlier)) {
			p.Run = nil
		}
	}
	return err
}

// describeEnvironment returns a digest of all that the parts share, or "" if that cannot be known.
func (r *projectRun) describeEnvironment() string {
	if r.interpreter == nil {
		return ""
	}
	digest := sha256.New()
	path, _ := os.Executable() // two builds may share a version
	program, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer program.Close()
	if _, err := io.Copy(digest, program); err != nil {
		return ""
	}
	r.interpreter.Stamp(digest)
	_, _ = fmt.Fprintf(digest, "%q %q %q\n", r.box.Name(), r.interpreter.Runtime(r.box), r.Project.Env)
	solver, _ := z3.Find()
	if info, err := os.Stat(solver); err == nil {
		_, _ = fmt.Fprintln(digest, solver, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func (r *projectRun) key(p *part, candidate, spec string) string {
	facts, _ := json.Marshal([]any{r.environment, p.settings, p.Pair, candidate, spec}) // plain data
	return verdict.Digest(string(facts))
}

// isReusable holds only for Python. No stamp covers another language's toolchain and installed packages, nor a file added to a Go package.
func (p *part) isReusable() bool { return project.IsPython(p.File) }

// setBasis goes by what the run read, since a file may have been edited after the ledger was asked.
func (r *projectRun) setBasis(p *part, run *verdict.Report) {
	if !p.isReusable() || run.Recipe.Basis == nil {
		run.Recipe.Basis = nil
		return
	}
	basis := &verdict.Basis{Paths: map[string]verdict.PathKind{}}
	for path, kind := range run.Recipe.Basis.Paths {
		if inside, err := filepath.Rel(r.Root, path); err == nil && filepath.IsLocal(inside) {
			path = filepath.ToSlash(inside)
		}
		basis.Paths[path] = kind
	}
	basis.Key = r.key(p, run.Named(verdict.RoleCandidate).SHA256, run.Named(verdict.RoleSpec).SHA256)
	run.Recipe.Basis = basis
}

// isDecided leaves out a run that may only have been short of time or of a tool.
func isDecided(run *verdict.Report) bool {
	return run.Status == verdict.Failed || run.Accepted
}

// hasTried keeps an acceptance from outliving a counterexample that another run has found since.
func hasTried(run *verdict.Report, earlier []verdict.Witness) bool {
	tried := slices.Concat(run.Recipe.Earlier, run.Recipe.Found)
	return !slices.ContainsFunc(earlier, func(known verdict.Witness) bool {
		return !slices.ContainsFunc(tried, func(w verdict.Witness) bool {
			return w.Statement == known.Statement && bytes.Equal(w.Arguments, known.Arguments)
		})
	})
}

// disk reads each of a project's files once.
type disk struct {
	root    string
	digests map[string]string
}

func (d *disk) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.root, filepath.FromSlash(name))
}

// digest is empty for what no check could read.
func (d *disk) digest(name string) string {
	if _, known := d.digests[name]; !known {
		d.digests[name] = ""
		if info, err := os.Stat(d.path(name)); err == nil && info.Mode().IsRegular() && info.Size() <= python.MaxSourceBytes {
			if content, err := os.ReadFile(d.path(name)); err == nil {
				d.digests[name] = verdict.Digest(string(content))
			}
		}
	}
	return d.digests[name]
}

// holds reports whether every import of a run would lead to the same source again.
func (d *disk) holds(run *verdict.Report) bool {
	for name, kind := range run.Recipe.Basis.Paths {
		if lang.KindAt(d.path(name)) != kind {
			return false
		}
	}
	return !slices.ContainsFunc(run.Sources, func(source verdict.Source) bool { return d.digest(source.Path) != source.SHA256 })
}
