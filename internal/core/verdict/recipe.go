package verdict

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Role says which side of a check a source belongs to.
type Role string

// The two sides.
const (
	RoleCandidate Role = "candidate"
	RoleSpec      Role = "spec"
)

// Source is one file as it was judged. The first of each role is the file that the user named.
type Source struct {
	Role Role   `json:"role"`
	Path string `json:"path"` // as claims name it
	// ProjectPath is relative to the project's root, with slashes and no symbolic links; empty for a file outside it.
	ProjectPath string `json:"project_path,omitempty"`
	SHA256      string `json:"sha256"`
	Lines       *Lines `json:"lines,omitempty"`
	Content     string `json:"-"` // its exact bytes
	Text        string `json:"-"` // decoded, with \n line ends, for excerpts
}

// Lines says which statements of a candidate's functions the search ran, each by its first line.
// It is the candidate's own word, and so no evidence.
type Lines struct {
	Reached []int `json:"reached"`
	Missed  []int `json:"missed"`
}

// Digest returns the SHA256 of a source's content.
func Digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// Fill gives a source that was read back its content, and reports whether that is what was judged.
func (s *Source) Fill(content string) bool {
	text := strings.ToValidUTF8(strings.TrimPrefix(content, "\uFEFF"), "\uFFFD")
	s.Content, s.Text = content, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return Digest(content) == s.SHA256
}

// Recipe is what it takes, besides a report's sources and settings, to make the same run again.
type Recipe struct {
	Layouts []Layout  `json:"layouts"`
	Earlier []Witness `json:"earlier,omitempty"` // the counterexamples that the run started from
	Found   []Witness `json:"found,omitempty"`   // those that it confirmed
	// Tests says that tests were asked for. Choosing them tries further inputs, which can change the verdict.
	Tests bool `json:"tests,omitempty"`
	// Basis is set if a later check of the project may take this run in place of a new one.
	Basis *Basis `json:"basis,omitempty"`
	// Sealed says that the sources were a stranger's, and saw nothing of the project.
	Sealed bool `json:"sealed,omitempty"`
	// Checks stand in place of Layouts in the run of a patch.
	Checks []Check `json:"checks,omitempty"`
}

// Check is the part of a patch's run that holds one file to its spec. A report's sources and claims begin
// with those of each check in turn.
type Check struct {
	Sources  int      `json:"sources"`
	Claims   int      `json:"claims"`
	Layouts  []Layout `json:"layouts"`
	Settings Settings `json:"settings"`
	Doubt    *Doubt   `json:"doubt,omitempty"`
}

// Doubt is why agreement with a spec is only SUPPORTED, and what would make it more.
type Doubt struct {
	Reason string `json:"reason"`
	Cure   string `json:"cure"`
}

// Layout says how the sources of one side make up a program.
type Layout struct {
	Role    Role     `json:"role"`
	Entry   string   `json:"entry"` // the module that the user named
	Modules []Module `json:"modules"`
	// Withheld is the name under which this side imports the other, which it never gets.
	Withheld string `json:"withheld,omitempty"`
}

// appendShape leaves out the entry's top name, which is that of a file or a folder that a copy may not share.
func (l Layout) appendShape(text []byte) []byte {
	own, _, _ := strings.Cut(l.Entry, ".")
	for _, m := range l.Modules {
		top, rest, _ := strings.Cut(m.Name, ".")
		if top == own {
			top = ""
		}
		text = fmt.Appendf(text, "%s %q %q %d %t\n", l.Role, top, rest, m.Source, m.IsPackage)
	}
	return text
}

// Module is a name that a side can import.
type Module struct {
	Name      string `json:"name"`
	Source    int    `json:"source"` // counting the sources of its role from 1; 0 if it has no file
	IsPackage bool   `json:"package,omitempty"`
}

// Witness is an input that once broke a function or a law. It is only ever a proposal for a later search.
type Witness struct {
	Statement string `json:"statement"`
	Arguments []byte `json:"arguments"` // in the encoding of core/value
}

// Named returns the source of a role that the user named, or nil.
func (r *Report) Named(role Role) *Source {
	for i := range r.Sources {
		if r.Sources[i].Role == role {
			return &r.Sources[i]
		}
	}
	return nil
}

// IsOfStranger reports whether a run's sources and paths come from a bundle that no trusted key signed.
func (r *Report) IsOfStranger() bool { return r.Replay != nil && !r.Replay.Authenticated }

// Recording says whether a run is in the ledger.
type Recording struct {
	Recorded bool   `json:"recorded"`
	Reason   string `json:"reason,omitempty"` // why not, unless the user asked for that
}

// Replay compares a run with the one that it repeats.
type Replay struct {
	Of         string `json:"of"` // the first run's id
	Reproduced bool   `json:"reproduced"`
	// Signer is the public key that signed the first run. It counts for nothing unless Authenticated.
	Signer        string `json:"signer"`
	Authenticated bool   `json:"authenticated"`
	// Secondhand says that the first run was itself a replay that was not authenticated. Signer is then that one's.
	Secondhand  bool         `json:"secondhand,omitempty"`
	Statuses    []Difference `json:"statuses,omitempty"`    // of subjects and claims
	Environment []Difference `json:"environment,omitempty"` // of tools, packages and the sandbox
	Evidence    []Difference `json:"evidence,omitempty"`    // for the statuses, which two honest runs need not share
}

// Difference is one thing that two runs do not share. An empty side lacks it.
type Difference struct {
	Name string `json:"name"`
	Was  string `json:"was"`
	Now  string `json:"now"`
}
