package bench

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proofmark/internal/ledger"
	"proofmark/internal/scratch"
)

// RecordSchema names the shape of a kept bench run. The scorecard's own schema says which kind it is.
const RecordSchema = "proofmark.bench.record/v1"

const maxRecordSize = 64 << 20

var errUnknownRecord = errors.New("it is of a kind that this proofmark does not know; upgrade proofmark, or delete the file")

// Origin says when a bench ran, and on what.
type Origin struct {
	Started time.Time `json:"started_at"`
	Seconds float64   `json:"seconds"`
	Version string    `json:"proofmark"`
	Tasks   string    `json:"tasks,omitempty"` // as the user named them; empty for the built-in ones
}

type storedRecord[Card any] struct {
	Schema string `json:"schema"`
	Origin
	Scorecard Card `json:"scorecard"`
}

// Record is a kept bench run. It has one of the scorecards, or else a problem.
type Record struct {
	Name string // of its file
	Origin
	Verifier *Scorecard
	Agent    *AgentScorecard
	Tools    *ToolScorecard
	Problem  error
}

// Shelf is where a project keeps its bench runs, a file for each. Nothing signs them.
type Shelf struct{ Root string }

// Folder may not exist.
func (s Shelf) Folder() string { return filepath.Join(ledger.OwnFolder(s.Root), "bench") }

// Keep writes the scorecard of a bench that has just ended, whole or not at all, and returns its file's name.
func (s Shelf) Keep(origin Origin, scorecard any) (name string, err error) {
	origin.Seconds, origin.Started = time.Since(origin.Started).Seconds(), origin.Started.UTC()
	name = origin.Started.Format("20060102-150405.000-") + strings.ToLower(rand.Text()[:4]) + ".json"
	content, err := json.Marshal(storedRecord[any]{RecordSchema, origin, scorecard})
	if err == nil {
		err = s.write(name, append(content, '\n'))
	}
	if err != nil {
		return "", fmt.Errorf("the scorecard cannot be kept in %s (%w); check that folder's permissions and the disk", s.Folder(), ledger.Cause(err))
	}
	return name, nil
}

func (s Shelf) write(name string, content []byte) error {
	if err := ledger.MakeOwnFolder(ledger.OwnFolder(s.Root)); err != nil {
		return err
	}
	if err := os.MkdirAll(s.Folder(), 0o777); err != nil {
		return err
	}
	return scratch.Replace(filepath.Join(s.Folder(), name), content)
}

// Names lists the files, newest first. Those of a write that is under way are hidden ones.
func (s Shelf) Names() (names []string, err error) {
	entries, err := os.ReadDir(s.Folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s (%w); check that it is a folder, and its permissions", s.Folder(), ledger.Cause(err))
	}
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Read takes a name that Names gave.
func (s Shelf) Read(name string) Record {
	record := Record{Name: name}
	content, err := readRegular(filepath.Join(s.Folder(), name))
	if err == nil {
		err = record.decode(content)
	}
	if err != nil {
		return Record{Name: name, Problem: err}
	}
	return record
}

// readRegular follows no link, and waits for no pipe.
func readRegular(path string) (content []byte, err error) {
	info, err := os.Lstat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxRecordSize) {
		return nil, fmt.Errorf("it is not a plain file of at most %d MiB; move it elsewhere", maxRecordSize>>20)
	} else if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("it cannot be read (%w); check its permissions", ledger.Cause(err))
	}
	return content, nil
}

func (r *Record) decode(content []byte) error {
	damaged := errors.New("it is damaged, or is no bench run; delete it")
	var head storedRecord[struct{ Schema string }]
	err := json.Unmarshal(content, &head)
	switch r.Origin = head.Origin; {
	case head.Schema != RecordSchema && strings.HasPrefix(head.Schema, "proofmark.bench.record/"):
		return errUnknownRecord
	case err != nil || head.Schema != RecordSchema || head.Scorecard.Schema == "":
		return damaged
	case head.Scorecard.Schema == Schema:
		card := scorecardIn[Scorecard](content)
		if card == nil || len(card.Cases) == 0 {
			return damaged
		}
		r.Verifier = score(card.Cases, card.Settings, card.Sandbox) // so the sums never disagree with the cases
	case head.Scorecard.Schema == AgentSchema:
		if r.Agent = scorecardIn[AgentScorecard](content); r.Agent == nil || len(r.Agent.Strategies) == 0 {
			return damaged
		}
	case head.Scorecard.Schema == ToolSchema:
		if r.Tools = scorecardIn[ToolScorecard](content); r.Tools == nil || len(r.Tools.Models) == 0 || len(r.Tools.Lanes) == 0 {
			return damaged
		}
		r.Tools.rank()
	default:
		return errUnknownRecord
	}
	return nil
}

func scorecardIn[Card any](content []byte) *Card {
	var stored storedRecord[*Card]
	if json.Unmarshal(content, &stored) != nil {
		return nil
	}
	return stored.Scorecard
}
