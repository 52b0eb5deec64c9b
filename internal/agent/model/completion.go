package model

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"proofmark/internal/agent/model/remote"
)

// maxStreamBytes ends a stream that never does. A token takes about 250 bytes on the wire.
const maxStreamBytes = 128 << 20

var errMalformed = errors.New("the endpoint's answer is not a chat completion; check " + urlVariable + ", which usually ends in /v1")

// chunk is one event of a stream, or a whole answer.
type chunk struct {
	Choices []struct {
		Delta, Message turn
		FinishReason   string `json:"finish_reason"`
		Error          any
	}
	Usage *struct {
		Prompt     *int `json:"prompt_tokens"`
		Completion *int `json:"completion_tokens"`
		Cost       any
	}
	Error, Detail any
	Object        string
}

type turn struct {
	Content          words
	Reasoning        words
	ReasoningContent words `json:"reasoning_content"`
}

// words is a string, or the texts in a list of typed parts. Anything else is empty.
type words string

func (w *words) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(w)) == nil {
		return nil
	}
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(data, &parts) // it keeps the parts that fit
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*w = words(text.String())
	return nil
}

// completion gathers an endpoint's answer.
type completion struct {
	onText   func(chars int)
	sentence func(string) string

	text   strings.Builder
	chars  int
	finish string
	usage  *Usage
	cost   *float64
}

// read goes by the first byte, since servers that ignore "stream" label their answers in any way.
func (c *completion) read(body io.Reader) error {
	answer := bufio.NewReader(io.LimitReader(body, maxStreamBytes))
	first, err := firstRune(answer)
	switch {
	case errors.Is(err, io.EOF):
		return ErrEmpty
	case err != nil:
		return cut(err)
	case first == '<':
		return errMalformed
	case first == '{':
		err = c.readWhole(answer)
	default:
		err = c.readStream(answer)
	}
	switch {
	case err != nil:
		return err
	case c.finish == "length":
		return ErrTruncated
	case c.finish == "content_filter", c.finish == "error", c.finish == "abort":
		return fmt.Errorf("the endpoint ended the reply early (%s)", c.finish)
	default:
		return nil
	}
}

func firstRune(answer *bufio.Reader) (rune, error) {
	for {
		r, _, err := answer.ReadRune()
		if err != nil {
			return 0, err
		}
		if !strings.ContainsRune(" \t\r\n\ufeff", r) {
			return r, answer.UnreadRune()
		}
	}
}

func (c *completion) readWhole(answer io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(answer, maxEventBytes+1))
	switch {
	case err != nil:
		return cut(err)
	case len(data) > maxEventBytes:
		return ErrTooLarge
	default:
		return c.add(event{data: data})
	}
}

func (c *completion) readStream(answer io.Reader) error {
	var broken error // the connection's fault says more than the half of an event that it leaves
	for e, err := range events(answer) {
		switch data := bytes.TrimSpace(e.data); {
		case errors.Is(err, ErrTooLarge):
			return err
		case err != nil:
			broken = cut(err)
		case len(data) == 0, e.name == "ping":
		case broken != nil:
			return errMalformed // half of an event, and yet more follow
		case string(data) == "[DONE]":
			return nil
		default:
			if broken = c.add(e); broken != nil && !errors.Is(broken, ErrCut) {
				return broken
			}
		}
	}
	if c.finish != "" {
		return nil // only the usage can be lost
	}
	return cmp.Or(broken, ErrCut)
}

func cut(err error) error {
	if _, isSilent := errors.AsType[*remote.SilenceError](err); isSilent {
		return err
	}
	return ErrCut
}

func (c *completion) add(e event) error {
	var part chunk
	err := json.NewDecoder(bytes.NewReader(e.data)).Decode(&part)
	c.count(part)
	switch {
	case e.name == "error", part.Object == "error", part.Error != nil, part.Detail != nil:
		return c.failure(e.data)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return ErrCut
	case err != nil, !json.Valid(e.data):
		return errMalformed
	case len(part.Choices) == 0:
		return nil
	}
	choice := part.Choices[0]
	if choice.Error != nil {
		data, _ := json.Marshal(choice.Error) // it was just decoded
		return c.failure(data)
	}
	c.finish = cmp.Or(choice.FinishReason, c.finish)
	said := cmp.Or(choice.Delta, choice.Message)
	if c.text.WriteString(string(said.Content)); c.text.Len() > maxReplyBytes {
		return ErrTooLarge
	}
	// A server that fills both fields of reasoning puts the same text in each.
	if n := utf8.RuneCountInString(string(said.Content + cmp.Or(said.ReasoningContent, said.Reasoning))); n > 0 && c.onText != nil {
		c.chars += n
		c.onText(c.chars)
	}
	return nil
}

// count keeps the latest figures. No prompt has no tokens, so zeros are a server's way of not knowing.
func (c *completion) count(part chunk) {
	usage := part.Usage
	if usage == nil {
		return
	}
	if usage.Prompt != nil && usage.Completion != nil && min(*usage.Prompt, *usage.Completion) >= 0 && max(*usage.Prompt, *usage.Completion) > 0 {
		c.usage = &Usage{*usage.Prompt, *usage.Completion}
	}
	if cost, isNumber := usage.Cost.(float64); isNumber && isAmount(cost) {
		c.cost = &cost
	}
}

func (c *completion) failure(data []byte) error {
	return fmt.Errorf("the endpoint sent an error in place of the reply (%s)", cmp.Or(c.sentence(remote.Explanation(data)), "with no reason"))
}
