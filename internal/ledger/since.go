package ledger

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseSince reads an age, or a date or a time in the zone of now.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, strings.ToUpper(text), now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; write an age such as 90m or 2d, or a date such as 2026-01-31", text)
}
