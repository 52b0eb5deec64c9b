package search

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
)

// Decimals, fractions, dates and durations are chosen as a few integers each.

const (
	microsPerSecond = 1_000_000
	secondsPerDay   = 86_400
	microsPerDay    = secondsPerDay * microsPerSecond
	maxDays         = 999_999_999
	maxPlaces       = 30 // past the 28 digits at which Decimal arithmetic rounds
	simplestYear    = 2000
)

func (c *compiler) components(d *domain.Domain) []*shape {
	switch d.Form {
	case domain.Decimal:
		return []*shape{c.integers(span{}, value.Integer{}), c.between(-maxPlaces, maxPlaces, 0)}
	case domain.Fraction:
		return []*shape{c.integers(span{}, value.Integer{}), c.integers(span{low: one, hasLow: true}, one)}
	case domain.TimeDelta:
		return []*shape{c.between(-maxDays, maxDays, 0), c.between(0, secondsPerDay-1, 0), c.between(0, microsPerSecond-1, 0)}
	default:
	}
	first, last := 1, 9999
	if d.Min.Kind != value.None {
		first = max(first, d.Min.At(0).Int.Int())
	}
	if d.Max.Kind != value.None {
		last = min(last, d.Max.At(0).Int.Int())
	}
	parts := []*shape{c.between(first, last, simplestYear), c.between(1, 12, 1), c.between(1, 31, 1)}
	if d.Form == domain.DateTime {
		parts = append(parts, c.between(0, 23, 0), c.between(0, 59, 0), c.between(0, 59, 0), c.between(0, microsPerSecond-1, 0))
	}
	return parts
}

// assemble makes a value from its components, folded into the domain's bounds.
func assemble(d *domain.Domain, parts []choice) (value.Value, bool) {
	switch d.Form {
	case domain.Decimal:
		places := parts[1].integer.Int()
		within := scaledSpan(d, value.Power(10, max(places, 0)), value.Power(10, max(-places, 0)))
		return value.Value{Kind: value.Decimal, Text: decimalText(within.fold(parts[0].integer), places)}, !within.empty()
	case domain.Fraction:
		within := scaledSpan(d, parts[1].integer, one)
		ratio := new(big.Rat).SetFrac(within.fold(parts[0].integer).Big(), parts[1].integer.Big())
		return value.Of(value.Fraction, value.OfInteger(value.Large(ratio.Num())), value.OfInteger(value.Large(ratio.Denom()))), !within.empty()
	case domain.TimeDelta:
		micros := parts[0].integer.Mul(value.Small(secondsPerDay)).Add(parts[1].integer).Mul(value.Small(microsPerSecond)).Add(parts[2].integer)
		within := span{d.Min.At(0).Int, d.Max.At(0).Int, d.Min.Kind != value.None, d.Max.Kind != value.None}
		micros = within.fold(micros)
		return value.Of(value.TimeDelta, value.OfInteger(micros)), micros.Abs().Quo(value.Small(microsPerDay)).Cmp(value.Small(maxDays)) < 0
	default:
		return assembleMoment(d, parts)
	}
}

func decimalText(coefficient value.Integer, places int) string {
	if places < 0 {
		return coefficient.String() + "E+" + strconv.Itoa(-places)
	}
	digits := coefficient.Abs().String()
	if places > 0 {
		digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
		digits = digits[:len(digits)-places] + "." + digits[len(digits)-places:]
	}
	if coefficient.Sign() < 0 {
		return "-" + digits
	}
	return digits
}

func assembleMoment(d *domain.Domain, parts []choice) (value.Value, bool) {
	var f [7]int
	for i := range parts {
		f[i] = parts[i].integer.Int()
	}
	// Days past the end of a month become its last, which makes 29 February common.
	f[2] = min(f[2], time.Date(f[0], time.Month(f[1])+1, 0, 0, 0, 0, 0, time.UTC).Day())
	moment := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, time.UTC)
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC)
	if d.Min.Kind != value.None {
		first = d.Min.Time()
	}
	if d.Max.Kind != value.None {
		last = d.Max.Time()
	}
	unit := int64(1)
	if d.Form == domain.Date {
		unit = microsPerDay
	}
	since := func(t time.Time) value.Integer { return value.Small((t.UnixMicro() - first.UnixMicro()) / unit) }
	within := closed(value.Integer{}, since(last))
	offset, _ := within.fold(since(moment)).Int64()
	moment = time.UnixMicro(first.UnixMicro() + offset*unit).UTC()
	items := []value.Value{value.OfInt(moment.Year()), value.OfInt(int(moment.Month())), value.OfInt(moment.Day())}
	if d.Form == domain.Date {
		return value.Of(value.Date, items...), !within.empty()
	}
	items = append(items, value.OfInt(moment.Hour()), value.OfInt(moment.Minute()), value.OfInt(moment.Second()), value.OfInt(moment.Nanosecond()/1000), value.Value{})
	return value.Of(value.DateTime, items...), !within.empty()
}

var assembledKinds = map[domain.Form]value.Kind{
	domain.Decimal: value.Decimal, domain.Fraction: value.Fraction, domain.Date: value.Date,
	domain.DateTime: value.DateTime, domain.TimeDelta: value.TimeDelta,
}

// disassemble undoes assemble.
func disassemble(v value.Value) []value.Value {
	switch v.Kind {
	case value.Decimal:
		exact := v.Rational()
		for places := 0; exact != nil && places <= maxPlaces; places++ {
			if exact.IsInt() {
				return []value.Value{value.OfInteger(value.Large(exact.Num())), value.OfInt(places)}
			}
			exact.Mul(exact, big.NewRat(10, 1))
		}
		return nil
	case value.TimeDelta:
		rest := v.At(0).Int.Mod(value.Small(microsPerDay))
		days := v.At(0).Int.Sub(rest).Quo(value.Small(microsPerDay))
		return []value.Value{value.OfInteger(days), value.OfInt(rest.Int() / microsPerSecond), value.OfInt(rest.Int() % microsPerSecond)}
	case value.DateTime:
		return v.Items[:7]
	default:
		return v.Items
	}
}
