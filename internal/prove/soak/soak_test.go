package soak

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	programs  = flag.Int("programs", 300, "how many programs all three must compare")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first program")
)

const (
	maxDisagreements = 5 // in each shard
	// triesPerProgram fails a soak that hides behind refusals.
	triesPerProgram = 3
	progressEvery   = 5000
)

func TestSoak(t *testing.T) {
	var mutex sync.Mutex
	totals := map[string]int{}
	t.Cleanup(func() {
		for _, name := range slices.Sorted(maps.Keys(totals)) {
			t.Logf("%7d %s", totals[name], name)
		}
	})
	// A short run tries the same programs on every machine.
	shards := min(runtime.GOMAXPROCS(0), 1+*programs/1000)
	for shard := range shards {
		t.Run(fmt.Sprint("shard ", shard), func(t *testing.T) {
			t.Parallel()
			counts := soak(t, *firstSeed+uint64(shard), uint64(shards), (*programs+shard)/shards)
			mutex.Lock()
			defer mutex.Unlock()
			for name, count := range counts {
				totals[name] += count
			}
		})
	}
}

func soak(t *testing.T, seed, stride uint64, wanted int) map[string]int {
	c, disagreements, tried := newComparer(t), 0, 0
	for ; c.compared() < wanted && disagreements < maxDisagreements; seed += stride {
		if tried++; tried > triesPerProgram*wanted+10 {
			t.Errorf("only %d of %d programs could be compared", c.compared(), tried)
			break
		}
		p := generate(seed)
		if err := c.compare(p); err != nil {
			disagreements++
			t.Errorf("\n%s%v\nsee it again: make soak SOAK_SEED=%d SOAK_PROGRAMS=1", p.source, err, seed)
		}
		if tried%progressEvery == 0 {
			t.Logf("compared %d of %d", c.compared(), wanted)
		}
	}
	if c.counts[confirmed] < wanted/2 && disagreements == 0 {
		t.Errorf("Z3 pinned down the outcome of only %d programs in %d", c.counts[confirmed], wanted)
	}
	return c.counts
}

// A soak that could not fail would prove nothing, so each judge is given a translation of the wrong program.
func TestAWrongTranslationIsNoticed(t *testing.T) {
	c := newComparer(t)
	for _, pair := range [][2]string{
		{"return n // 2", "return -(-n // 2)"},
		{"return l[n]", "raise KeyError"},
		{"l.append(n)", "pass"},
	} {
		withBody := func(body string) program {
			return program{source: "def f(n, l):\n    " + body, inputs: []string{"(-7, [1])"}}
		}
		tree, _ := c.python.load(withBody(pair[1]))
		wrong, err := translate(tree)
		if err != nil {
			t.Fatal(err)
		}
		right := withBody(pair[0])
		_, inputs := c.python.load(right)
		if _, err := c.compareRuns(wrong, right, inputs); err == nil {
			t.Errorf("the evaluator took %q for %q", pair[1], pair[0])
		}
		_, inputs = c.python.load(right)
		actual := observation{args: inputs[0].Items, result: c.python.run([]int{0})[0], defined: true}
		if err := c.compareEncoding(wrong, actual); err == nil || !strings.Contains(err.Error(), "rules that out") {
			t.Errorf("Z3 took %q for %q: %v", pair[1], pair[0], err)
		}
	}
}

// Each of these once showed a disagreement.
func TestPastFindings(t *testing.T) {
	c := newComparer(t)
	for _, p := range []program{
		{"def f(n, l):\n    t = 0\n    for i in range(n):\n        t += sum(l)\n        l[0] += 1\n    return t\n", []string{"(2, [0])"}},
		{"def f(n, l):\n    r = []\n    for i in range(n):\n        r.append(5 in l)\n        l[0] = 5\n    return r\n", []string{"(2, [1])"}},
		{"def f(n, l):\n    for i in range(n):\n        l.sort()\n    return l\n", []string{"(2, [3, -1, -7])"}},
	} {
		if err := c.compare(p); err != nil {
			t.Errorf("\n%s%v", p.source, err)
		}
	}
}

// The generator's recursion never branches, so recurrences are compared here.
func TestRecurrences(t *testing.T) {
	c := newComparer(t)
	for _, body := range []string{
		"return n if n < 2 else f(n - 1) + f(n - 2)",
		"return 1 if n < 3 else f(n - 3) - 2 * f(n - 1) + n",
		"return n * n if n <= 0 else f(n - 2) if n % 2 else f(n - 1) * 3 + f(n - 2)",
	} {
		for n := -1; n < 9; n++ {
			p, before := program{"def f(n):\n    " + body + "\n", []string{fmt.Sprintf("(%d,)", n)}}, c.counts[confirmed]
			if err := c.compare(p); err != nil || c.counts[confirmed] == before {
				t.Errorf("f(%d) is not confirmed (%v):\n%s", n, err, p.source)
			}
		}
	}
}
