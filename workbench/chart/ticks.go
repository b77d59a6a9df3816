package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// logTicks labels round numbers, more of them the narrower the range. Gonum's own label only powers of ten.
func logTicks(least, most float64) []plot.Tick {
	decades := math.Log10(most / least)
	steps, stride := []float64{1}, int(math.Ceil(decades/10))
	switch {
	case decades < 0.4:
		return plot.DefaultTicks{}.Ticks(least, most)
	case decades < 1.2:
		steps = []float64{1, 1.5, 2, 3, 5, 7}
	case decades < 4:
		steps = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for power := int(math.Floor(math.Log10(least))); math.Pow10(power) <= most; power++ {
		for _, step := range steps {
			if v := step * math.Pow10(power); v >= least && v <= most && power%stride == 0 {
				ticks = append(ticks, plot.Tick{Value: v, Label: strconv.FormatFloat(v, 'g', 6, 64)})
			}
		}
	}
	return ticks
}
