package change

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"proofmark/internal/core/value"
	"proofmark/internal/core/verdict"
	"proofmark/internal/lang"
	"proofmark/internal/lang/testrun"
	"proofmark/internal/verify"
)

// A comparison can run the line that reads a table without ever asking for the entry that changed.

const (
	maxTableFiles = 6
	maxKeys       = 16 // of a table's entries that differ
)

// compareTables looks into the tables whose readers have agreed, and compares those again with the keys of the entries that differ.
func (j *judge) compareTables() error {
	hasAgreed := func(subject *lang.Affected) bool {
		result := j.compared[subject]
		return result.Claim != nil && result.Claim.Status.Reaches(verdict.Supported)
	}
	var groups [][]*lang.Table
	for _, table := range j.impact.Tables {
		if j.hasFailed() || !slices.ContainsFunc(table.Readers, hasAgreed) || slices.ContainsFunc(table.Edits, func(edit *lang.Edit) bool { return j.allowances.edits[edit] }) {
			continue
		}
		at := slices.IndexFunc(groups, func(group []*lang.Table) bool {
			return group[0].Peek.Old.File == table.Peek.Old.File && group[0].Peek.New.File == table.Peek.New.File
		})
		if at >= 0 {
			groups[at] = append(groups[at], table)
		} else if len(groups) < maxTableFiles {
			groups = append(groups, []*lang.Table{table})
		}
	}
	var again []*lang.Affected
	firstKeys := map[*lang.Table]value.Value{}
	for _, group := range groups {
		values, err := j.peek(group)
		if err != nil {
			return err
		}
		for _, table := range group {
			keys, _ := differingKeys(values[table.Peek][0], values[table.Peek][1])
			if len(keys) == 0 {
				continue
			}
			firstKeys[table] = keys[0]
			suggest(table.Edits, keys)
			for _, reader := range table.Readers {
				if hasAgreed(reader) && !slices.Contains(again, reader) && len(again) < maxCallersOfCompared {
					again = append(again, reader)
				}
			}
		}
	}
	if err := j.compare(again, value.Value{}, false); err != nil {
		return err
	}
	for _, table := range j.impact.Tables {
		for _, edit := range table.Edits {
			edit.Keys = nil // they narrow a search, which suits only a second one
		}
		key, differs := firstKeys[table]
		isShown := slices.ContainsFunc(table.Readers, func(reader *lang.Affected) bool {
			claim := j.compared[reader].Claim
			return j.specified[reader] || j.allowances.subjects[reader] || claim != nil && claim.Status == verdict.Failed
		})
		if at := slices.IndexFunc(table.Readers, hasAgreed); differs && !isShown && at >= 0 {
			j.doubtReader(table.Readers[at], table, key)
		}
	}
	return nil
}

// doubtReader only leaves a note where another edit may make up for the entry.
func (j *judge) doubtReader(reader *lang.Affected, table *lang.Table, key value.Value) {
	doubt := fmt.Sprintf(" reads %s, whose entry for `%.70s` differs, and no generated input showed what that does", table.Name, spelt(key))
	if !table.IsAlone {
		j.report.Notes = append(j.report.Notes, reader.Name+doubt)
		return
	}
	claim := j.compared[reader].Claim
	claim.Status, claim.Reason, claim.Cure = verdict.Unresolved, "it"+doubt, "undo that or, if it is meant, add --allow "+reader.Name
}

// peek returns nothing for tables that cannot be read, which leaves their readers' comparisons as they are, and a note.
func (j *judge) peek(tables []*lang.Table) (map[*lang.Affected][2]value.Value, error) {
	first := tables[0].Peek
	before, _ := read(j.Trees.Old, first.Old.File)
	after, _ := read(j.Trees.New, first.New.File)
	comparison, trees := verify.Comparison{Request: j.Request.Request}, *j.Trees
	for _, table := range tables {
		before, after, comparison.Subjects = before+"\n"+table.OldPeek, after+"\n"+table.NewPeek, append(comparison.Subjects, table.Peek)
	}
	for tree, file := range map[*string]testrun.File{&trees.Old: {Path: first.Old.File, Content: []byte(before)}, &trees.New: {Path: first.New.File, Content: []byte(after)}} {
		staged, err := testrun.Stage(testrun.Plan{Tree: *tree, Restore: []testrun.File{file}})
		if err != nil {
			return nil, err
		}
		defer staged.Remove()
		*tree = staged.Path
	}
	comparison.Trees = &trees
	values, _ := verify.Peek(j.ctx, comparison)
	if values == nil {
		j.report.Notes = append(j.report.Notes, "the tables of "+first.New.File+" could not be read, so only the entries that an input asked for were compared")
	}
	return values, j.ctx.Err()
}

// differingKeys returns the keys that lead to what differs in two values, the outer ones first, and whether anything does.
func differingKeys(before, after value.Value) (keys []value.Value, differs bool) {
	if before.Key() == after.Key() {
		return nil, false
	}
	was, isKeyed := entriesOf(before)
	now, isStillKeyed := entriesOf(after)
	if !isKeyed || !isStillKeyed {
		parts, isAlike := partsOf(before, after)
		for _, part := range parts {
			inner, isAltered := differingKeys(part[0], part[1])
			keys, isAlike = append(keys, inner...), isAlike && !isAltered
		}
		return keys[:min(len(keys), 2*maxKeys)], !isAlike
	}
	earlier, later := map[string]value.Value{}, map[string]bool{}
	for _, entry := range was {
		earlier[entry[0].Key()] = entry[1]
	}
	for _, entry := range now {
		old, existed := earlier[entry[0].Key()]
		inner, isAltered := differingKeys(old, entry[1])
		if later[entry[0].Key()] = true; (isAltered || !existed) && len(keys) < maxKeys {
			keys = append(append(keys, entry[0]), inner...)
		}
	}
	for _, entry := range was {
		if !later[entry[0].Key()] && len(keys) < 2*maxKeys {
			keys = append(keys, entry[0])
		}
	}
	return keys, len(keys) > 0
}

// partsOf pairs the parts of two values, and reports whether nothing else sets them apart. The name of a private type does not,
// nor does a field that only one has.
func partsOf(before, after value.Value) (parts [][2]value.Value, isAlike bool) {
	switch {
	case before.Kind == value.Record && after.Kind == value.Record:
		fields, _ := entriesOf(before.At(0))
		for _, field := range fields {
			if now, isKept := after.At(0).Lookup(field[0].Text); isKept {
				parts = append(parts, [2]value.Value{field[1], now})
			}
		}
		return parts, true
	case before.Kind == value.Object && before.Text == lang.ObjectTyped && after.Text == lang.ObjectTyped:
		return [][2]value.Value{{before.At(1), after.At(1)}}, true
	default:
		for i := range min(len(before.Items), len(after.Items)) {
			parts = append(parts, [2]value.Value{before.At(i), after.At(i)})
		}
		return parts, before.Kind == after.Kind && before.Text == after.Text && len(parts) > 0 && len(before.Items) == len(after.Items)
	}
}

func entriesOf(v value.Value) (entries [][2]value.Value, isKeyed bool) {
	for i, item := range v.Items {
		if v.Kind == value.Set {
			entries = append(entries, [2]value.Value{item})
		} else if v.Kind == value.Dict && i%2 == 0 {
			entries = append(entries, [2]value.Value{item, v.At(i + 1)})
		}
	}
	return entries, v.Kind == value.Set || v.Kind == value.Dict
}

// suggest has the search try some keys, and the parts of those that are made of several.
func suggest(edits []*lang.Edit, keys []value.Value) {
	var parts []value.Value
	for _, key := range slices.Concat(keys, piecesOf(keys)) {
		key.Any(func(part *value.Value) bool {
			if number, err := strconv.ParseInt(spelt(*part), 10, 64); err == nil {
				parts = append(parts, value.OfInt(number))
			}
			if part.Kind == value.Str {
				parts = append(parts, *part)
			}
			return false
		})
	}
	for _, edit := range edits {
		edit.Keys = append(edit.Keys, parts...)
	}
}

// piecesOf splits keys such as "eu/pro", which a reader may join from its arguments.
func piecesOf(keys []value.Value) (pieces []value.Value) {
	for _, key := range keys {
		words := strings.FieldsFunc(key.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if key.Kind == value.Str && len(words) > 1 && len(pieces) < 2*maxKeys {
			pieces = append(pieces, value.OfStrs(words).Items...)
		}
	}
	return pieces
}

func spelt(key value.Value) string {
	switch key.Kind {
	case value.Str:
		return key.Text
	case value.Int:
		return key.Int.String()
	case value.Float:
		return strconv.FormatFloat(key.Float(), 'f', -1, 64)
	case value.Bool:
		return strconv.FormatBool(key.True())
	default:
		return key.Text + "{...}"
	}
}
