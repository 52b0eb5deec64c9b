//go:build ignore

package weekday

// ShiftWeekday returns the weekday, 0 to 6, that is some days away.
func ShiftWeekday(weekday, days int) int {
	return (weekday + days) % 7
}
