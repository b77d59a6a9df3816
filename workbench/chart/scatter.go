package chart

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// Scatter plots points against two axes of numbers.
type Scatter struct {
	Title  string
	X, Y   Axis
	Series []Points
	// Diagonal adds the line on which x equals y.
	Diagonal bool
}

// Points is one series of a Scatter. One with no name is left out of the legend.
type Points struct {
	Name string
	X, Y []float64
}

// Add appends a point.
func (p *Points) Add(x, y float64) { p.X, p.Y = append(p.X, x), append(p.Y, y) }

func (Scatter) width() vg.Length { return panelWidth }

func (s Scatter) build() (*plot.Plot, error) {
	p := newPlot(s.Title)
	for i, series := range s.Series {
		var points plotter.XYs
		for j, x := range series.X {
			if s.X.shows(x) && s.Y.shows(series.Y[j]) {
				points = append(points, plotter.XY{X: x, Y: series.Y[j]})
			}
		}
		if err := addPoints(p, series.Name, i, points); err != nil {
			return nil, err
		}
	}
	if from, to := max(p.X.Min, p.Y.Min), min(p.X.Max, p.Y.Max); s.Diagonal && from < to {
		if err := addGuide(p, plotter.XY{X: from, Y: from}, plotter.XY{X: to, Y: to}); err != nil {
			return nil, err
		}
	}
	s.X.apply(&p.X)
	s.Y.apply(&p.Y)
	return p, nil
}

func addPoints(p *plot.Plot, name string, series int, points plotter.XYs) error {
	if len(points) == 0 {
		return nil
	}
	scatter, err := plotter.NewScatter(points)
	if err != nil {
		return err
	}
	scatter.GlyphStyle = seriesGlyph(series)
	p.Add(scatter)
	if name != "" {
		p.Legend.Add(name, scatter)
	}
	return nil
}
