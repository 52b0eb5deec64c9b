package reach

import (
	"cmp"
	"slices"
	"strings"
)

// maxComparisons bounds the table with which two functions are aligned. Beyond it, all between their common ends has changed.
const maxComparisons = 4 << 20

// ChangedLines returns the statements that are new, and one near each place where some were only dropped.
func ChangedLines(before, after []Step) (lines []int) {
	i, j := 0, 0
	for _, match := range append(align(before, after), [2]int{len(before), len(after)}) {
		for at := j; at < match[1]; at++ {
			lines = append(lines, cmp.Or(after[at].Line, standIn(after, at+1, after[at].Block+"b")))
		}
		if j == match[1] && i < match[0] {
			lines = append(lines, standIn(after, j, before[i].Block))
		}
		i, j = match[0]+1, match[1]+1
	}
	return slices.DeleteFunc(lines, func(line int) bool { return line == 0 })
}

// standIn returns the line nearest to a gap in a block: the next of that block, else the one before, else one around it.
func standIn(steps []Step, gap int, block string) int {
	for ; block != ""; block = block[:len(block)-1] {
		for i := gap; i < len(steps) && strings.HasPrefix(steps[i].Block, block); i++ {
			if steps[i].Line != 0 {
				return steps[i].Line
			}
		}
		for i := gap - 1; i >= 0 && (strings.HasPrefix(steps[i].Block, block) || len(steps[i].Block) >= len(block)-1); i-- {
			isHeader := len(steps[i].Block) < len(block)
			if steps[i].Line != 0 && (steps[i].Block == block || isHeader) {
				return steps[i].Line
			}
			if isHeader {
				break
			}
		}
	}
	return 0
}

// align returns the positions of a longest common subsequence.
func align(before, after []Step) (matches [][2]int) {
	same := func(i, j int) bool { return before[i].Digest == after[j].Digest && before[i].Block == after[j].Block }
	start, n, m := 0, len(before), len(after)
	for ; start < min(n, m) && same(start, start); start++ {
		matches = append(matches, [2]int{start, start})
	}
	for start < min(n, m) && same(n-1, m-1) {
		n, m = n-1, m-1
	}
	if rows, width := n-start, m-start+1; rows*width <= maxComparisons {
		longest := make([]int32, (rows+1)*width)
		cell := func(i, j int) *int32 { return &longest[(i-start)*width+j-start] }
		for i := n - 1; i >= start; i-- {
			for j := m - 1; j >= start; j-- {
				if *cell(i, j) = max(*cell(i+1, j), *cell(i, j+1)); same(i, j) {
					*cell(i, j) = *cell(i+1, j+1) + 1
				}
			}
		}
		for i, j := start, start; i < n && j < m; {
			switch {
			case same(i, j):
				matches, i, j = append(matches, [2]int{i, j}), i+1, j+1
			case *cell(i+1, j) >= *cell(i, j+1):
				i++
			default:
				j++
			}
		}
	}
	for ; n < len(before); n, m = n+1, m+1 {
		matches = append(matches, [2]int{n, m})
	}
	return matches
}
