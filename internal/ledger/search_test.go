package ledger

import (
	"slices"
	"strings"
	"testing"
	"time"

	"proofmark/internal/core/verdict"
)

func entriesFound(t *testing.T, l *Ledger, search Search) (entries []int64, page Page) {
	t.Helper()
	page, err := l.Search(t.Context(), search, trusted)
	must(t, err)
	for _, hit := range page.Hits {
		entries = append(entries, hit.Entry)
	}
	return entries, page
}

func TestWordsOfNames(t *testing.T) {
	got := wordLabels([]string{subjectLabel("LRUCache.get_2"), fileLabel("src/Éa-b.py"), statusLabel(verdict.Failed), basisLabel("key")})
	want := []string{"2", "b", "cache", "get", "lru", "lrucache", "py", "src", "Éa"}
	if !slices.EqualFunc(got, want, func(label, word string) bool { return label == wordLabel(word) }) {
		t.Errorf("the words are %q, want %q", got, want)
	}
}

func TestSearch(t *testing.T) {
	onBoth(t, func(t *testing.T, l *Ledger) {
		if entries, _ := entriesFound(t, l, Search{Limit: 9}); entries != nil {
			t.Errorf("an absent ledger has %v", entries)
		}
		ids := addSamples(t, l, 6)
		slow, hexed := sampleRun(0), sampleRun(7) // the first began first, and is recorded late
		slow.Subjects[0].Name, slow.Sources[0].ProjectPath = "runningMean_face", "src/Other.py"
		hexed.ID = "face" + hexed.ID[4:]
		must(t, l.AppendAll(t.Context(), []*verdict.Report{slow, hexed}, userKey))
		for _, c := range []struct {
			search Search
			want   []int64
			next   int64
		}{
			{Search{Limit: 8}, []int64{8, 7, 6, 5, 4, 3, 2, 1}, 0},
			{Search{Limit: 2, Before: 5}, []int64{4, 3}, 3},
			{Search{Limit: 9, Text: " MEAN other.py "}, []int64{7}, 0},
			{Search{Limit: 9, Text: "runningmean"}, []int64{7}, 0},
			{Search{Limit: 9, Text: "mean median"}, nil, 0},
			{Search{Limit: 9, Text: "%' --"}, nil, 0},
			{Search{Limit: 9, Text: "a\x00\xff"}, nil, 0},
			{Search{Limit: 2, Text: "median", Status: verdict.Failed}, []int64{8, 6}, 6},
			{Search{Limit: 9, Text: "stats", Accepted: new(true), Before: 7}, []int64{5, 3, 1}, 0},
			{Search{Limit: 9, Text: strings.ToUpper(ids[2][:8])}, []int64{3}, 0},
			{Search{Limit: 9, Text: ids[2], Status: verdict.Failed}, nil, 0},
			{Search{Limit: 9, Text: "face", Since: firstStart.Add(time.Minute)}, []int64{8}, 0},
			{Search{Limit: 1, Text: "face", Before: 8}, []int64{7}, 0},
			{Search{Limit: 9, Text: "fac"}, nil, 0},
			{Search{Limit: 9, Since: firstStart.Add(4 * time.Minute)}, []int64{8, 6, 5}, 0},
		} {
			if got, page := entriesFound(t, l, c.search); !slices.Equal(got, c.want) || page.Next != c.next || page.IsPaused {
				t.Errorf("%+v finds %v and goes on at %d, want %v and %d", c.search, got, page.Next, c.want, c.next)
			}
		}
		_, err := l.Search(t.Context(), Search{Limit: 1, Text: "a b c d e f g h i j k l m"}, trusted)
		wantError(t, err, "up to 12 words")
	})
}

func TestASearchOfCommonTermsPausesAndMissesNothing(t *testing.T) {
	l := emptyLedger(t)
	runs := make([]*verdict.Report, 2*searchReach+10)
	for n := range runs {
		if runs[n] = sampleRun(n); n%2 == 0 || n == 1 {
			runs[n].Subjects[0].Name = "even"
		}
	}
	runs[3].Subjects[0].Name = "rare"
	must(t, l.AppendAll(t.Context(), runs, userKey))

	if got, page := entriesFound(t, l, Search{Limit: 9, Text: "py rare", Status: verdict.Failed}); !slices.Equal(got, []int64{4}) || page.Next != 0 {
		t.Errorf("a rare word finds %v and goes on at %d", got, page.Next)
	}
	search := Search{Limit: 9, Text: "even", Status: verdict.Failed}
	got, page := entriesFound(t, l, search)
	if got != nil || !page.IsPaused {
		t.Fatalf("the first page is %+v, want an empty one that is paused", page)
	}
	search.Before = page.Next
	if got, page = entriesFound(t, l, search); !slices.Equal(got, []int64{2}) || page.Next != 0 {
		t.Errorf("the second page has %v and goes on at %d", got, page.Next)
	}
}

func TestASearchBelievesNoAlteredEntry(t *testing.T) {
	l, ids := sampleLedger(t, 2)
	must(t, l.Append(t.Context(), sampleRun(2), strangerKey))
	edit(t, l, `UPDATE entries SET leaf = CAST(replace(CAST(leaf AS TEXT), '"accepted":false', '"accepted":true') AS BLOB)`)
	_, page := entriesFound(t, l, Search{Limit: 9})
	strangers, altered, whole := page.Hits[0], page.Hits[1], page.Hits[2]
	if strangers.Fault == nil || strangers.Accepted || altered.Fault == nil || altered.Accepted || altered.ID != ids[1] || whole.Fault != nil || !whole.Accepted {
		t.Errorf("the hits are %+v", page.Hits)
	}
}
