package javascript

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/lang"
	"proofmark/internal/lang/frozen"
)

const (
	parserTime   = 2 * time.Minute
	parserMemory = 3 << 30
	maxAnswer    = 256 << 20
	// The sites of the two sides share a corpus, so they are numbered apart.
	firstSpecSite = 1 << 20
)

// analysis is what the parser found in one side. parser/main.js writes it.
type analysis struct {
	Outlines []*outline // for each unit; nil where there are no hints
	Sites    int

	Signatures   []*signature
	Types        []typeRow
	UsesPackages bool // which may change, so that it cannot be kept
}

type outline struct {
	Code        string // instrumented
	Definitions []definition
	Statements  []int
	Marks       map[uint32]int
}

// definition is a top-level statement, or a part of one.
type definition struct {
	Names     []string
	IsBinding bool // the last name is a variable's
	Line      int
	Arity     int      // of a function, as its length
	Constants []string // each after a letter for its kind
	Uses      []string
	Keys      []string // that it reads from objects
	Branches  [][2]int // with their lines

	HasFractions bool           // it may round, even when it is given whole numbers
	Caveats      map[string]int // lines, by the kinds in traits.go

	file *frozen.File // set by reachable
}

// question is what the parser is asked of one side.
type question struct {
	Files      []askedFile `json:"files"`
	FirstSite  int         `json:"firstSite"`
	Typed      bool        `json:"typed"`
	WholeScope bool        `json:"wholeScope"`
	Only       []string    `json:"only"`
}

type askedFile struct {
	Path         string         `json:"path"`
	Source       string         `json:"source"`
	Format       string         `json:"format"`
	Code         string         `json:"code"`
	Map          string         `json:"map"`
	Links        map[string]int `json:"links"`
	Declarations int            `json:"declarations"`
	Marked       []int          `json:"marked"`
}

func (p *program) question() question {
	q := question{Typed: p.wantsTypes, WholeScope: p.subjects != nil || p.mayBeScript}
	if p.isSpec {
		q.FirstSite = firstSpecSite
	}
	for _, subject := range p.subjects {
		q.Only = append(q.Only, subject.Name)
	}
	for _, u := range p.units {
		f := askedFile{Path: p.disk.home(u.path), Links: p.linksOf(u), Declarations: slices.Index(p.units, u.declarations), Marked: p.markedLines(u)}
		if u.format != formatJSON && u.problem == nil {
			f.Format, f.Code, f.Map = u.format, u.code, u.sourceMap
		}
		if p.wantsTypes {
			f.Source = u.source()
		}
		q.Files = append(q.Files, f)
	}
	return q
}

func (p *program) linksOf(u *unit) map[string]int {
	links := map[string]int{}
	for specifier, target := range u.links {
		links[specifier] = slices.Index(p.units, target)
	}
	return links
}

// analyse has each program read, in one process that runs none of them, unless its answer is in the cache.
func (w *workspace) analyse(ctx context.Context, programs []*program) error {
	var asked []*program
	var questions []question
	var entries []cached
	for _, p := range programs {
		q := p.question()
		text, _ := json.Marshal(q)
		key := []string{scriptsDigest(), w.node.Version, string(text)}
		if q.Typed {
			key = append(key, lang.Stamp(w.compiler.Script()))
		}
		entry := cacheEntry("analysis", key...)
		if w.site.Sealed { // a stranger's sources are not kept, nor may they fill the disk
			entry = ""
		}
		if !entry.read(&p.analysis) || len(p.Outlines) != len(p.units) {
			asked, questions, entries = append(asked, p), append(questions, q), append(entries, entry)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	answers, err := w.runParser(ctx, asked, questions)
	if err != nil {
		return err
	}
	for i, p := range asked {
		if p.analysis = answers[i]; !p.UsesPackages {
			entries[i].write(p.analysis)
		}
	}
	return nil
}

func (w *workspace) runParser(ctx context.Context, programs []*program, questions []question) ([]analysis, error) {
	job, request := w.job(), map[string]any{"sides": questions}
	job.Args = []string{"--expose-internals", "--stack-size=4000", "--single-threaded", "--no-opt", "--min-semi-space-size=32", filepath.Join(w.scripts.Path, "parser", "main.js")}
	job.Limits.Memory = parserMemory
	var codeCache cached
	if w.compiler != nil {
		codeCache = cacheEntry("code", lang.Stamp(w.compiler.Script()), lang.Stamp(w.node.Path))
		request["compiler"] = map[string]string{"path": w.compiler.Script(), "codeCache": string(codeCache)}
		job.Read = append(job.Read, w.compiler.Folder, string(codeCache))
	}
	for _, p := range programs {
		job.Read = append(job.Read, p.packageFolders()...)
	}
	limited, cancel := context.WithTimeout(ctx, parserTime)
	defer cancel()
	process, err := w.site.Sandbox.Start(limited, job)
	if err != nil {
		return nil, err
	}
	go func() {
		_ = json.NewEncoder(process.Stdin).Encode(request)
		_ = process.Stdin.Close()
	}()
	var answer struct {
		Sides     []analysis
		CodeCache []byte
	}
	if err = json.NewDecoder(io.LimitReader(process.Stdout, maxAnswer)).Decode(&answer); !errors.Is(err, io.EOF) {
		process.Kill()
	}
	exit := process.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil || len(answer.Sides) != len(programs) {
		return nil, fmt.Errorf("%s could not be read in the sandbox (%s); simplify its types, or run `proofmark doctor`",
			programs[0].Files[0].Path, parserTrouble(exit.Stderr+"\n"+exit.Limit, limited.Err() != nil))
	}
	if len(answer.CodeCache) > 0 {
		codeCache.writeBytes(answer.CodeCache)
	}
	return answer.Sides, nil
}

func parserTrouble(output string, isLate bool) string {
	if isLate {
		return "no answer within " + parserTime.String()
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return fmt.Sprintf("%.200s", lines[max(0, slices.IndexFunc(lines, func(line string) bool { return errorLine().MatchString(line) }))])
}

var errorLine = lang.LazyPattern(`^(\w*Error\b|FATAL)`)
