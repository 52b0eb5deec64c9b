package web

import "strings"

type diffLine struct{ Kind, Text string }

func diffLines(unified string) (lines []diffLine) {
	isInHunk := false
	all := strings.Split(strings.TrimSuffix(text(unified), "\n"), "\n")
	for i, line := range all {
		kind := "same"
		isHeader := strings.HasPrefix(line, "--- ") && i+2 < len(all) && strings.HasPrefix(all[i+1], "+++ ") && strings.HasPrefix(all[i+2], "@@")
		switch {
		case strings.HasPrefix(line, "@@"):
			kind, isInHunk = "hunk", true
		case isHeader || !isInHunk || strings.HasPrefix(line, "diff "):
			kind, isInHunk = "file", false
		case strings.HasPrefix(line, "+"):
			kind = "added"
		case strings.HasPrefix(line, "-"):
			kind = "removed"
		}
		lines = append(lines, diffLine{kind, line})
	}
	return lines
}
