package model

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// dribble gives a stream a few bytes at a time.
type dribble struct {
	io.Reader
	random *rand.Rand
}

func (d dribble) Read(p []byte) (int, error) {
	return d.Reader.Read(p[:min(len(p), 1+d.random.IntN(7))])
}

// randomStream spells a reply in any of the ways that the format allows.
func randomStream(random *rand.Rand) (stream, text string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var lines []string
	for range 1 + random.IntN(5) {
		piece := pick("a", "é世", "\n\n", "\r", "data: [DONE]", `"`, ": ", " ")
		quoted, _ := json.Marshal(piece)
		text += piece
		lines = append(lines, pick("", ": comment", ":", "id: 1", "retry: 5", "event: message"),
			pick("data:", "data: ")+`{"choices": [{"delta":`+pick("", "\ndata: ", "\n: between\ndata:")+`{"content": `+string(quoted)+"}}]}", "")
	}
	lines = append(lines, pick("data: [DONE]", `data: {"choices": [{"finish_reason": "stop"}]}`))
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", pick("\n", "\r\n", "\r")), text
}

func TestAnyFramingIsReadAndAnyCutIsNoticed(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		stream, text := randomStream(random)
		whole := completion{sentence: strings.Clone}
		if err := whole.read(dribble{strings.NewReader(stream + "\n\n"[:random.IntN(3)]), random}); err != nil || whole.text.String() != text {
			t.Fatalf("seed %d: %q gave %q, %v", seed, stream, whole.text.String(), err)
		}
		for end := range len(stream) {
			if part := (&completion{sentence: strings.Clone}); part.read(strings.NewReader(stream[:end])) == nil {
				t.Fatalf("seed %d: %q passed for a whole reply", seed, stream[:end])
			}
		}
	}
}

func FuzzCompletion(f *testing.F) {
	for seed := range uint64(8) {
		stream, _ := randomStream(rand.New(rand.NewPCG(seed, 0)))
		f.Add([]byte(stream))
	}
	f.Add([]byte(`{"choices": [{"message": {"content": "<think>'</think>\n\"\"\""}}], "usage": {"cost": 1}}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		atOnce, slowly := completion{sentence: strings.Clone}, completion{sentence: strings.Clone}
		first, second := atOnce.read(bytes.NewReader(stream)), slowly.read(dribble{bytes.NewReader(stream), rand.New(rand.NewPCG(1, 0))})
		if (first == nil) != (second == nil) || atOnce.text.String() != slowly.text.String() {
			t.Fatalf("the packets' sizes matter: %v, %v", first, second)
		}
		withoutReasoning(string(stream))
	})
}
