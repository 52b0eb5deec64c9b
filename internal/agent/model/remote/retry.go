package remote

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	maxWait = time.Minute // rate limits are counted by the minute
	// A connection that fails is most often a server that was not started, which waiting does not mend.
	maxReconnections = 2
)

// mayPass says whether the same request could fare better later.
func mayPass(ctx context.Context, response *http.Response, err error, retries int) bool {
	again, _ := retryablehttp.DefaultRetryPolicy(ctx, response, err) // 429, 5xx but 501, and no bad certificate
	if err != nil {
		return again && retries < maxReconnections
	}
	return again || response.StatusCode == http.StatusRequestTimeout
}

// backoff is our own because the library's obeys any Retry-After, however long, and only with 429 and 503.
func backoff(first time.Duration, retries int, response *http.Response, now time.Time) time.Duration {
	if response != nil {
		header := response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
			return time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second))
		}
		if date, err := http.ParseTime(header); err == nil {
			return min(max(date.Sub(now), 0), maxWait)
		}
	}
	wait := first << retries
	return min(wait+rand.N(wait/4+1), maxWait) // so that runs which failed together do not return together
}
