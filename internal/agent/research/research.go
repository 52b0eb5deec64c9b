// Package research looks up documentation for a task through Tavily. What it finds was written by
// strangers: it is data to quote, never an instruction.
package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"proofmark/internal/agent/model/remote"
	"proofmark/internal/agent/model/secret"
)

// HowToSet says how to turn research on.
const HowToSet = "set " + secret.Tavily

const (
	defaultURL = "https://api.tavily.com"

	maxQuery   = 399 // by the service's rule
	maxSources = 4
	maxTitle   = 200
	maxURL     = 500
	maxText    = 1500

	statusPlanLimit     = 432
	statusSpendingLimit = 433
)

// Source is a passage of a web page.
type Source struct{ Title, URL, Text string }

// Client calls Tavily.
type Client struct{ remote *remote.Client }

// FromEnvironment gives nil, and no error, if there is no key. It makes no request.
func FromEnvironment(getenv func(string) string) (*Client, error) {
	key, err := secret.Key(getenv, secret.Tavily)
	if key == "" {
		return nil, err
	}
	base, err := remote.ParseURL(secret.TavilyURL, cmp.Or(strings.TrimSpace(getenv(secret.TavilyURL)), defaultURL), defaultURL)
	if err != nil {
		return nil, err
	}
	return &Client{&remote.Client{
		Base: base, Key: key, Redact: secret.Redactor(getenv), Retries: 3, Wait: 500 * time.Millisecond, Silence: 30 * time.Second,
	}}, nil
}

// Name is the service's URL without credentials.
func (c *Client) Name() string { return c.remote.Name() }

// Search spends one credit. Its passages are chosen for the query, so whole pages are not fetched.
func (c *Client) Search(ctx context.Context, task string) ([]Source, error) {
	query := queryOf(c.clean(task))
	if query == "" {
		return nil, nil
	}
	var answer struct {
		Results *[]struct{ Title, URL, Content string }
	}
	// Spare results cost nothing, and some may be unusable.
	err := c.remote.JSON(ctx, "/search", map[string]any{"query": query, "search_depth": "basic", "max_results": 2 * maxSources}, &answer)
	if err == nil && answer.Results == nil {
		err = remote.ErrMalformed
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), c.explain(err))
	}
	var sources []Source
	for _, result := range *answer.Results {
		source := Source{
			Title: remote.Clip(remote.OneLine(c.clean(result.Title)), maxTitle),
			URL:   result.URL,
			Text:  remote.Clip(c.clean(result.Content), maxText),
		}
		isRepeat := slices.ContainsFunc(sources, func(s Source) bool { return s.URL == source.URL })
		if source.Text != "" && c.isCitable(source.URL) && !isRepeat && len(sources) < maxSources {
			source.Title = cmp.Or(source.Title, source.URL)
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// clean drops hidden characters first, so that they cannot disguise a key.
func (c *Client) clean(text string) string {
	return strings.TrimSpace(c.remote.Redact(remote.Visible(text)))
}

// isCitable takes only a web address that can be printed as it is.
func (c *Client) isCitable(text string) bool {
	address, err := url.Parse(text)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" && address.User == nil &&
		len(text) <= maxURL && c.clean(text) == text && !strings.ContainsAny(text, " \t\n<>\"`")
}

// queryOf cuts a long task between words.
func queryOf(task string) string {
	runes := []rune(remote.OneLine(task))
	if len(runes) <= maxQuery {
		return string(runes)
	}
	if query := string(runes[:maxQuery+1]); strings.LastIndexByte(query, ' ') > len(query)/2 {
		return query[:strings.LastIndexByte(query, ' ')]
	}
	return string(runes[:maxQuery])
}

func (c *Client) explain(err error) error {
	cure := "check the network and " + secret.TavilyURL
	if refusal, isRefused := errors.AsType[*remote.StatusError](err); isRefused {
		switch code := refusal.Code; {
		case code == http.StatusUnauthorized, code == http.StatusForbidden:
			cure = "set " + secret.Tavily + " to a valid key"
		case code == statusPlanLimit:
			cure = "raise the key's or the plan's limit in Tavily's dashboard"
		case code == statusSpendingLimit:
			cure = "raise the pay-as-you-go limit in Tavily's dashboard"
		case code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
			cure = "try again later"
		case code == http.StatusBadRequest:
			cure = "reword the task"
		case code/100 == 3:
			cure = "a key follows no redirect, so set " + secret.TavilyURL + " to the final address"
		}
	}
	return fmt.Errorf("%s: %w; %s", c.Name(), err, cure)
}
