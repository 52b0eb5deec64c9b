package broker

import (
	"encoding/json"
	"slices"
	"strconv"
)

// A grid is rows of integers under named columns.
type grid struct {
	columns []string
	rows    [][]int64
}

// encode writes a list of objects with their keys in the columns' order, unless it would exceed maxBytes.
func (g grid) encode(maxBytes int) (json.RawMessage, bool) {
	keys := make([][]byte, len(g.columns))
	for i, column := range g.columns {
		keys[i] = append(encodeText(column), ':')
	}
	out := []byte{'['}
	for r, row := range g.rows {
		if r > 0 {
			out = append(out, ',')
		}
		out = append(out, '{')
		for i, cell := range row {
			if i > 0 {
				out = append(out, ',')
			}
			out = strconv.AppendInt(append(out, keys[i]...), cell, 10)
		}
		if out = append(out, '}'); len(out) >= maxBytes {
			return nil, false
		}
	}
	return append(out, ']'), true
}

// selection reads a tool's answer, which must be some of the rows, in order and each at most once,
// all cut down to the same columns.
func (g grid) selection(answer json.RawMessage) (grid, bool) {
	var objects []json.RawMessage
	if json.Unmarshal(answer, &objects) != nil || objects == nil {
		return grid{}, false
	}
	var selected grid
	var places []int // of the selected columns in g
	remaining := g.rows
	for _, object := range objects {
		members, err := decodeObject(object)
		if err != nil || len(members) == 0 {
			return grid{}, false
		}
		if places == nil {
			for _, m := range members {
				selected.columns = append(selected.columns, m.name)
				places = append(places, slices.Index(g.columns, m.name))
			}
		}
		row, ok := cellsOf(members, selected.columns)
		if !ok || slices.Contains(places, -1) {
			return grid{}, false
		}
		source := slices.IndexFunc(remaining, func(whole []int64) bool {
			return slices.EqualFunc(places, row, func(place int, cell int64) bool { return whole[place] == cell })
		})
		if source < 0 {
			return grid{}, false
		}
		remaining = remaining[source+1:]
		selected.rows = append(selected.rows, row)
	}
	return selected, true
}

// cellsOf returns the integers of an object that has exactly these columns, in any order.
func cellsOf(members []member, columns []string) ([]int64, bool) {
	if len(members) != len(columns) {
		return nil, false
	}
	row := make([]int64, len(columns))
	for _, m := range members {
		i := slices.Index(columns, m.name)
		cell, err := strconv.ParseInt(string(m.value), 10, 64)
		if i < 0 || err != nil {
			return nil, false
		}
		row[i] = cell
	}
	return row, true
}
