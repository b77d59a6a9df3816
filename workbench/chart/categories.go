package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Categories is the frame of a plot with names along the bottom.
type Categories struct {
	Title string
	// Label says what the Names are.
	Label string
	Names []string
	Y     Axis
	// Guides are values at which to draw a dashed line.
	Guides []float64
}

// Dots plots a value, with its interval, for each category and series.
type Dots struct {
	Categories
	Series []Intervals
}

// Intervals is one series of Dots, with a value for each category. NaN stands for none.
type Intervals struct {
	Name   string
	Values []Interval
}

// Interval is a value within bounds. Low and High may both be 0, for no bounds.
type Interval struct{ Value, Low, High float64 }

// Boxes plots the quartiles and outliers of some values, for each category and series.
type Boxes struct {
	Categories
	Series []Samples
}

// Samples is one series of Boxes, with values for each category.
type Samples struct {
	Name   string
	Values [][]float64
}

const (
	// spread is the part of a category's width over which its series lie.
	spread                    = 0.7
	nameWidth, dotWidth       = 11, 4
	letterWidth, legendHeight = 5.5, 0.07
)

func (c Categories) widthFor(series int) vg.Length {
	return max(panelWidth, vg.Length(80+len(c.Names)*max(nameWidth, dotWidth*series)))
}

func (d Dots) width() vg.Length  { return d.widthFor(len(d.Series)) }
func (b Boxes) width() vg.Length { return b.widthFor(2 * len(b.Series)) }

func position(category, series, of int) float64 {
	return float64(category) + spread*((float64(series)+0.5)/float64(of)-0.5)
}

func (d Dots) build() (*plot.Plot, error) {
	p, named := newPlot(d.Title), 0
	for i, series := range d.Series {
		var points plotter.XYs
		for category, v := range series.Values {
			x := position(category, i, len(d.Series))
			if d.Y.shows(v.Value) {
				points = append(points, plotter.XY{X: x, Y: v.Value})
			}
			if v.Low < v.High && d.Y.shows(v.Low) && d.Y.shows(v.High) {
				line, err := plotter.NewLine(plotter.XYs{{X: x, Y: v.Low}, {X: x, Y: v.High}})
				if err != nil {
					return nil, err
				}
				line.Color = seriesColor(i)
				p.Add(line)
			}
		}
		if err := addPoints(p, series.Name, i, points); err != nil {
			return nil, err
		}
		if series.Name != "" {
			named++
		}
	}
	return p, d.finish(p, named, d.width())
}

func (b Boxes) build() (*plot.Plot, error) {
	p, named := newPlot(b.Title), 0
	width := min(b.width()*spread*0.7/vg.Length(max(len(b.Names)*len(b.Series), 1)), 30)
	for i, series := range b.Series {
		for category, values := range series.Values {
			shown := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !b.Y.shows(v) })
			if len(shown) == 0 {
				continue
			}
			box, err := plotter.NewBoxPlot(width, position(category, i, len(b.Series)), plotter.Values(shown))
			if err != nil {
				return nil, err
			}
			tint := seriesColor(i)
			box.BoxStyle.Color, box.MedianStyle.Color, box.WhiskerStyle.Color, box.GlyphStyle.Color = tint, tint, tint, tint
			box.GlyphStyle.Radius = 1.2
			p.Add(box)
		}
		if series.Name != "" {
			named++
			p.Legend.Add(series.Name, &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: seriesColor(i), Radius: 3, Shape: draw.BoxGlyph{}}})
		}
	}
	return p, b.finish(p, named, b.width())
}

func (c Categories) finish(p *plot.Plot, legendLines int, width vg.Length) error {
	end := float64(max(len(c.Names), 1)) - 0.5
	for _, y := range c.Guides {
		if err := addGuide(p, plotter.XY{X: -0.5, Y: y}, plotter.XY{X: end, Y: y}); err != nil {
			return err
		}
	}
	ticks, longest := plot.ConstantTicks{}, 0
	for i, name := range c.Names {
		ticks, longest = append(ticks, plot.Tick{Value: float64(i), Label: name}), max(longest, len(name))
	}
	p.X.Label.Text, p.X.Tick.Marker, p.X.Min, p.X.Max = c.Label, ticks, -0.5, end
	if letterWidth*vg.Length((longest+1)*len(c.Names)) > width-80 {
		p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
	}
	c.Y.apply(&p.Y)
	// The legend gets room of its own above the data.
	if room := legendHeight * float64(legendLines); c.Y.Log {
		p.Y.Max *= math.Pow(p.Y.Max/p.Y.Min, room)
	} else {
		p.Y.Max += (p.Y.Max - p.Y.Min) * room
	}
	return nil
}
