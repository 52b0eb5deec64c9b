package agent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"proofmark/internal/lang/languages"
)

// Limits on the project's code in one request. A file that is to be rewritten must fit in a reply too.
const (
	MaxTargetBytes  = 128 << 10
	maxContextBytes = 48 << 10
	maxContextFiles = 8
	maxScannedBytes = 32 << 20
	// leastRelevance takes a name that the task spells as code, or a file that it names, or several plain words.
	leastRelevance = 3
)

// shown is a file as a model sees it.
type shown struct {
	Path, Text string
	IsOutline  bool
}

// gather returns the targets that exist, what they import, and the files that the task seems to be about.
func (r *run) gather(ctx context.Context, targets, imported, mentioned []string) (files []shown, err error) {
	for _, file := range targets {
		if content := r.draft.Original(file); content != nil && len(*content) > MaxTargetBytes {
			return nil, fmt.Errorf("%s is larger than the limit of 128 KiB for a file that a model edits; split it", file)
		} else if content != nil && !utf8.ValidString(*content) {
			return nil, fmt.Errorf("%s is not in UTF-8, so a model's edit would garble it; convert it first", file)
		} else if content != nil {
			files = append(files, shown{Path: file, Text: *content})
		}
	}
	readable, room := r.draft.Sources(), maxContextBytes
	for _, file := range slices.Concat(imported, r.relevant(readable, strings.Join(append(mentioned, r.Task), " "))) {
		isShown := slices.ContainsFunc(files, func(each shown) bool { return each.Path == file })
		if isShown || !slices.Contains(readable, file) || len(files) >= len(targets)+maxContextFiles {
			continue
		}
		text, isOutline, err := r.draft.Reading(ctx, file, room)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(text) != "" && len(text) <= room {
			files, room = append(files, shown{file, text, isOutline}), room-len(text)
		}
	}
	for _, file := range files {
		if !slices.Contains(r.record.Context, file.Path) {
			r.record.Context = append(r.record.Context, file.Path)
		}
	}
	return files, nil
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// relevant ranks files by the words of a text that they define or are named for. A word that many define says less.
func (r *run) relevant(files []string, text string) []string {
	weights := map[string]float64{}
	for _, word := range wordsOf(text) {
		isCode := strings.Contains(word, "_") || strings.ContainsFunc(word[1:], unicode.IsUpper) || strings.Contains(text, word+"(") || strings.Contains(text, "`"+word)
		if weights[word] = 1.5; isCode {
			weights[word] = leastRelevance
		}
	}
	if len(weights) == 0 {
		return nil
	}
	defining, scanned := map[string][]string{}, 0
	scores := map[string]float64{}
	for _, file := range files {
		if strings.Contains(text, path.Base(file)) && (path.Base(file) != "__init__.py" || strings.Contains(text, file)) {
			scores[file] += 10
		} else if weights[strings.TrimSuffix(path.Base(file), path.Ext(file))] > 0 {
			scores[file] += leastRelevance
		}
		if scanned > maxScannedBytes {
			continue
		}
		content := *r.draft.Original(file)
		scanned += len(content)
		for name := range languages.AuthorOf(file).Definitions(content) {
			if weights[name] > 0 && !slices.Contains(defining[name], file) {
				defining[name] = append(defining[name], file)
			}
		}
	}
	for name, where := range defining {
		for _, file := range where {
			scores[file] += weights[name] / math.Max(1, math.Log2(float64(len(where))))
		}
	}
	ranked := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return scores[file] < leastRelevance })
	slices.SortStableFunc(ranked, func(a, b string) int { return cmp.Compare(math.Round(100*scores[b]), math.Round(100*scores[a])) })
	return ranked
}
