package npmtest

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"proofmark/internal/lang"
	"proofmark/internal/lang/javascript/sourcemap"
	"proofmark/internal/lang/reach"
	"proofmark/internal/lang/testrun"
)

// script is V8's counts for one script in one process. Offsets and columns are in UTF-16.
type script struct {
	File   string
	Ranges []struct{ StartOffset, EndOffset, Count int }
	// These are from its source map, if it has one.
	Sources, Contents []string
	LineLengths       []int
	Mappings          string
}

// ran goes by the innermost range.
func (s *script) ran(offset int) bool {
	size, count := -1, 0
	for _, r := range s.Ranges {
		if r.StartOffset <= offset && offset < r.EndOffset && (size < 0 || r.EndOffset-r.StartOffset <= size) {
			size, count = r.EndOffset-r.StartOffset, r.Count
		}
	}
	return count > 0
}

// instrumented is Istanbul's counts for one file.
type instrumented struct {
	File         string
	StatementMap map[string]extent
	FnMap        map[string]struct{ Decl, Loc extent }
	BranchMap    map[string]struct {
		Type      string
		Locations []extent
	}
	S, F map[string]int
	B    map[string][]int
}

type extent struct{ Start, End struct{ Line int } }

// sightings say, for each place on a line, whether any process ran it.
type sightings map[any]bool

func (s sightings) note(place any, ran bool) { s[place] = s[place] || ran }

// cover counts a line as run only if all of it was, so both arms of a conditional expression.
func (r *report) cover(run *testrun.Run, tree string, lines []lang.Line) {
	files := map[string][]int{}
	for _, line := range lines {
		files[line.File] = append(files[line.File], line.Number)
	}
	for file, numbers := range files {
		source, _ := reach.Read(tree, file)
		seen := map[int]sightings{}
		for _, number := range numbers {
			seen[number] = sightings{}
		}
		for i := range r.Scripts {
			r.Scripts[i].sight(seen, tree, file, source)
		}
		for _, counts := range r.Instrumented {
			if counts.File == file {
				counts.sight(seen)
			}
		}
		for number, places := range seen {
			isRun := len(places) > 0
			for _, ran := range places {
				isRun = isRun && ran
			}
			if isRun {
				run.Covered[lang.Line{File: file, Number: number}] = true
			}
		}
	}
	if len(lines) > 0 && r.Ending == "" && len(r.Scripts)+len(r.Instrumented) == 0 {
		run.Notes = append(run.Notes, "the test script gave no line coverage of the changed files: it does not load them, or loads them by a way that Node does not count")
	}
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

var (
	word    = regexp.MustCompile(`[\pL\pN_$]+|["'` + "`]")
	comment = regexp.MustCompile(`(^|[\s;])(//|/\*).*`)
)

// wordsOn returns the columns at which a line's words and strings start.
func wordsOn(line string) (columns []int) {
	for _, at := range word.FindAllStringIndex(comment.ReplaceAllString(line, ""), -1) {
		columns = append(columns, length(line[:at[0]]))
	}
	return columns
}

// sight trusts offsets only in a script that is the file itself, or has a map to it.
func (s *script) sight(seen map[int]sightings, tree, file, source string) {
	lines, index := strings.SplitAfter(source, "\n"), slices.Index(s.Sources, file)
	if len(s.Ranges) > 0 && s.File == file && s.Ranges[0].EndOffset == length(source) {
		offset := 0
		for i, line := range lines {
			if seen[i+1] != nil {
				for _, column := range wordsOn(line) {
					seen[i+1].note(column, s.ran(offset+column))
				}
			}
			offset += length(line)
		}
		return
	}
	// What a build left in the project may be of an older source.
	_, isCommitted := reach.Read(tree, s.File)
	if index < 0 || isCommitted && s.File != file && (index >= len(s.Contents) || s.Contents[index] != source) {
		return
	}
	starts := []int{0}
	for _, size := range s.LineLengths {
		starts = append(starts, starts[len(starts)-1]+size+1)
	}
	for _, at := range sourcemap.Decode(s.Mappings) {
		if at.Source == index && seen[at.SourceLine+1] != nil && at.SourceLine < len(lines) && at.Line < len(starts) && slices.Contains(wordsOn(lines[at.SourceLine]), at.SourceColumn) {
			seen[at.SourceLine+1].note([2]int{at.SourceColumn}, s.ran(starts[at.Line]+at.Column))
		}
	}
}

// sight takes all that starts on a line, and the innermost statement that the line continues.
func (c instrumented) sight(seen map[int]sightings) {
	for number, places := range seen {
		innermost := ""
		for id, at := range c.StatementMap {
			if at.Start.Line == number {
				places.note("statement "+id, c.S[id] > 0)
			} else if at.Start.Line < number && number <= at.End.Line && (innermost == "" || at.Start.Line > c.StatementMap[innermost].Start.Line) {
				innermost = id
			}
		}
		for id, function := range c.FnMap {
			if function.Decl.Start.Line <= number && number <= function.Loc.End.Line {
				places.note("function "+id, c.F[id] > 0)
			}
		}
		for id, branch := range c.BranchMap {
			for arm, at := range branch.Locations {
				if branch.Type != "if" && at.Start.Line == number && arm < len(c.B[id]) {
					places.note([2]any{id, arm}, c.B[id][arm] > 0)
				}
			}
		}
		if innermost != "" {
			places.note("statement "+innermost, c.S[innermost] > 0)
		}
	}
}
