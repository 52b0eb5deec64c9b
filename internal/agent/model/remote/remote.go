// Package remote calls a JSON service over HTTP, for models and research alike. It retries what may pass,
// gives up on silence, follows no redirect, and keeps keys out of its errors.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Client calls one service.
type Client struct {
	Base    *url.URL
	Key     string // sent as a bearer token, unless empty
	Redact  func(string) string
	Retries int
	Wait    time.Duration // before the first retry; it doubles
	Silence time.Duration // the longest that the service may send nothing
}

// ParseURL reads a variable's base URL. The error does not repeat it, since it may hold a password.
func ParseURL(variable, text, example string) (*url.URL, error) {
	base, err := url.Parse(text)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" {
		return nil, fmt.Errorf("%s is not an http or https URL; write it like %s", variable, example)
	}
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), ""
	return base, nil
}

// Name is the base URL without credentials.
func (c *Client) Name() string { return c.Redact(bare(c.Base)) }

func bare(address *url.URL) string { return address.Scheme + "://" + address.Host + address.Path }

// Do posts body as JSON, or gets the route if body is nil. The caller closes the answer. An error is
// the context's, a *StatusError, an *UnreachableError or a *SilenceError; reading may give the last too.
func (c *Client) Do(ctx context.Context, route string, body any) (answer io.ReadCloser, retries int, err error) {
	watch := newWatch(ctx, c.Silence)
	request, err := c.request(watch.ctx, route, body)
	if err != nil {
		watch.end()
		return nil, 0, err
	}
	client := retryablehttp.Client{
		HTTPClient:   &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		RetryMax:     c.Retries,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		RequestLogHook: func(_ retryablehttp.Logger, _ *http.Request, n int) {
			retries = n
			watch.restart()
		},
		CheckRetry: func(ctx context.Context, response *http.Response, err error) (bool, error) {
			return mayPass(ctx, response, err, retries), nil
		},
		Backoff: func(_, _ time.Duration, n int, response *http.Response) time.Duration {
			watch.pause() // this silence is ours
			return backoff(c.Wait, n, response, time.Now())
		},
	}
	response, err := client.Do(request)
	if err != nil {
		defer watch.end()
		if why := watch.why(); why != nil {
			return nil, retries, why
		}
		if failure, isOfURL := errors.AsType[*url.Error](err); isOfURL {
			err = failure.Err // the URL may hold a token
		}
		return nil, retries, &UnreachableError{c.Sentence(err.Error())}
	}
	answer = &watched{response.Body, watch}
	if response.StatusCode/100 != 2 {
		defer answer.Close()
		return nil, retries, c.refusal(response, answer)
	}
	return answer, retries, nil
}

func (c *Client) request(ctx context.Context, route string, body any) (*retryablehttp.Request, error) {
	method, payload := http.MethodGet, any(nil)
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		method, payload = http.MethodPost, encoded
	}
	path, query, _ := strings.Cut(route, "?")
	address := *c.Base
	address.Path += path
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")
	request, err := retryablehttp.NewRequestWithContext(ctx, method, address.String(), payload)
	if err != nil {
		return nil, &UnreachableError{"its URL is malformed"}
	}
	request.Header.Set("User-Agent", "proofmark")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	return request, nil
}

// ErrMalformed is an answer that is not the JSON that was expected.
var ErrMalformed = errors.New("its answer is not the JSON that its protocol describes")

// JSON is Do for an answer that is one document.
func (c *Client) JSON(ctx context.Context, route string, body, into any) error {
	const maxBytes = 32 << 20
	answer, _, err := c.Do(ctx, route, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := io.ReadAll(io.LimitReader(answer, maxBytes))
	if err == nil && json.Unmarshal(text, into) != nil {
		return ErrMalformed
	}
	return err
}
