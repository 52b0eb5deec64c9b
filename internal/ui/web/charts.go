package web

import (
	"fmt"
	"math"
	"slices"
)

// A chart's widths are percentages and its heights are pixels, so it fits any screen and its text keeps its size.
const (
	plotHeight = 130.0
	// leastPiece keeps a small amount visible beside a large one.
	leastPiece = 2.0
)

// series is one kind of amount. Its pattern tells it apart where its tone cannot.
type series struct{ Name, Tone, Pattern string }

// group is the amounts of one column or bar, one for each series.
type group struct {
	Label   string
	Summary string // the amounts, in words
	Amounts []float64
}

func (g group) sum() (sum float64) {
	for _, amount := range g.Amounts {
		sum += max(amount, 0)
	}
	return sum
}

type piece struct {
	series
	X, Y, Width, Height string
}

type drawnGroup struct {
	group
	Pieces []piece
}

type tick struct{ At, Text, Anchor string }

// chart is drawn by "column-chart" or "bar-chart".
type chart struct {
	Description    string
	Legend         []series
	Groups         []drawnGroup
	Levels, Labels []tick
}

func percentage(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
func pixels(length float64) string    { return fmt.Sprintf("%.1f", length) }

func largest(groups []group) (most float64) {
	for _, g := range groups {
		most = max(most, g.sum())
	}
	return most
}

// legendOf leaves out the series that have no amount, and is empty for a chart of one.
func legendOf(all []series, groups []group) (legend []series) {
	for i, one := range all {
		if len(all) > 1 && slices.ContainsFunc(groups, func(g group) bool { return g.Amounts[i] > 0 }) {
			legend = append(legend, one)
		}
	}
	return legend
}

// columnChart stacks each group's amounts. Its axis counts in whole multiples of unit.
func columnChart(description string, all []series, groups []group, unit float64, format func(float64) string) chart {
	c := chart{Description: description, Legend: legendOf(all, groups)}
	top, slot := 2*unit*roundUp(largest(groups)/2/unit), 1/float64(len(groups))
	for _, share := range []float64{0, 0.5, 1} {
		c.Levels = append(c.Levels, tick{At: pixels(plotHeight * (1 - share)), Text: format(top * share)})
	}
	c.Levels[0].Text = "0"
	for n, g := range groups {
		drawn, y := drawnGroup{group: g}, plotHeight
		for i, amount := range g.Amounts {
			if amount > 0 {
				height := max(plotHeight*amount/top, leastPiece)
				y -= height
				drawn.Pieces = append(drawn.Pieces, piece{all[i], percentage((float64(n) + 0.12) * slot), pixels(y), percentage(0.76 * slot), pixels(height)})
			}
		}
		c.Groups = append(c.Groups, drawn)
	}
	middle := len(groups) / 2
	c.Labels = []tick{
		{"0", groups[0].Label, "start"},
		{percentage(float64(middle) * slot), groups[middle].Label, "middle"},
		{"100%", groups[len(groups)-1].Label, "end"},
	}
	return c
}

// roundUp gives a round whole number that is at least 1.
func roundUp(amount float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(max(amount, 1))))
	for _, factor := range []float64{1, 1.5, 2, 3, 4, 5, 6, 8} {
		if round := math.Ceil(factor * power); round >= amount {
			return round
		}
	}
	return 10 * power
}

// barChart lays each group's amounts end to end. A full bar is the largest group, or whole if that is more.
func barChart(description string, all []series, groups []group, whole float64) chart {
	c := chart{Description: description, Legend: legendOf(all, groups)}
	whole = max(whole, largest(groups))
	for _, g := range groups {
		drawn, x := drawnGroup{group: g}, 0.0
		for i, amount := range g.Amounts {
			if amount > 0 {
				width := max(amount/whole, leastPiece/200)
				drawn.Pieces = append(drawn.Pieces, piece{all[i], percentage(min(x, 1-width)), "0", percentage(width), "100%"})
				x += width
			}
		}
		c.Groups = append(c.Groups, drawn)
	}
	return c
}
