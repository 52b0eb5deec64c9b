package golang

import (
	"context"
	"fmt"
	"go/ast"
	"slices"
	"time"

	"proofmark/internal/core/domain"
	"proofmark/internal/core/value"
	"proofmark/internal/lang"
)

// moments has instants in UTC to the microsecond, and as (instant, zone, more nanoseconds). A zone is an offset in seconds, or a name.
func moments() *domain.Domain {
	instant, zones := newDomain(domain.DateTime), newDomain(domain.Union)
	for _, minutes := range []int{0, 60, -8 * 60, 5*60 + 30, 14 * 60} {
		zones.Parts = append(zones.Parts, literal(value.OfInt(60*minutes)))
	}
	zones.Parts = append(zones.Parts, literal(value.OfStr(lang.ShiftingZone)))
	nanoseconds := newDomain(domain.Union, literal(value.OfInt(0)), literal(value.OfInt(1)), literal(value.OfInt(999)))
	return newDomain(domain.Union, instant, newDomain(domain.Tuple, instant, zones, nanoseconds))
}

func instantOf(v value.Value) time.Time {
	part := func(i int) int { return v.At(i).Int.Int() }
	return time.Date(part(0), time.Month(part(1)), part(2), part(3), part(4), part(5), 1000*part(6), time.UTC)
}

// zoned writes the second form of moments. A clock's reading can be ambiguous in a named zone, so there it starts from UTC.
func (w *writer) zoned(v value.Value) string {
	instant, zone := instantOf(v.At(0)).Add(time.Duration(v.At(2).Int.Int())), v.At(1)
	if zone.Kind == value.Str {
		return fmt.Sprintf("%s.In(func() *time.Location { zone, _ := time.LoadLocation(%q); return zone }())", w.moment(instant), zone.Text)
	}
	return w.moment(instant.In(time.FixedZone("", zone.Int.Int())))
}

// needsZones reports whether a worker must bring its own table of zones, which the machine may lack.
func (p *program) needsZones() bool {
	return p.usesTime(p.wanted, append([]string{"time.LoadLocation"}, localTimes...)) || slices.ContainsFunc(p.wanted, func(name string) bool {
		f := p.form(name)
		return f != nil && slices.ContainsFunc(f.parameters, func(each field) bool {
			return each.find(map[*shape]bool{}, func(s *shape) bool { return s.kind == moment }) != nil
		})
	})
}

// localTimes give a time in the machine's own zone.
var localTimes = []string{"time.Unix", "time.UnixMilli", "time.UnixMicro", "time.Local", "(time.Time).Local"}

// usesTime reports whether some functions can reach any of some names of the package time, as keyOf spells them.
func (p *program) usesTime(functions, keys []string) bool {
	return slices.ContainsFunc(p.units, func(u *unit) bool { return slices.Contains(u.Standard, "time") }) && p.reaches(functions, keys)
}

// reaches reports whether some functions, or the project's definitions that they use, name any of some keys.
func (p *program) reaches(functions, keys []string) bool {
	var reached []declaration
	for _, name := range functions {
		if f := p.function(name); f != nil {
			reached = append(reached, declaration{p.named.checked, f.declaration})
		}
	}
	declarations := p.declarations()
	for i := 0; i < len(reached); i++ {
		for n := range ast.Preorder(reached[i].node) {
			name, _ := n.(*ast.Ident)
			key := keyOf(reached[i].info.Uses[name])
			if slices.Contains(keys, key) {
				return true
			}
			if used, isKnown := declarations[key]; isKnown {
				reached = append(reached, used)
				delete(declarations, key)
			}
		}
	}
	return false
}

// ReadsLocalTime implements lang.Traveller.
func (p *program) ReadsLocalTime(function string) bool {
	return p.usesTime([]string{function}, localTimes)
}

// Abroad implements lang.Traveller.
func (p *program) Abroad() (lang.Program, string) { return abroad{p}, "TZ=" + lang.ShiftingZone }

// abroad is a program on a machine whose zone is not UTC.
type abroad struct{ *program }

// Start implements lang.Program.
func (a abroad) Start(ctx context.Context, clock *lang.Clock, instrumented bool) (*lang.Worker, error) {
	return a.start(ctx, clock, instrumented, lang.ShiftingZone)
}
