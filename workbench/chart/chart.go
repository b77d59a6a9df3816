// Package chart draws the plots of reports as SVG. It keeps gonum/plot out of every other package.
package chart

import (
	"bytes"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/riffle/riffle/internal/wholefile"
)

// Panel is one plot of a figure: a Scatter, a Dots or a Boxes.
type Panel interface {
	build() (*plot.Plot, error)
	width() vg.Length
}

// Axis describes an axis of numbers.
type Axis struct {
	Label string
	// Log makes it logarithmic. Values that it cannot show are left out.
	Log bool
}

// The sizes of a panel, in points.
const panelWidth, panelHeight, margin vg.Length = 560, 280, 8

// Write draws panels one above another.
func Write(w io.Writer, panels ...Panel) error {
	plots, width := make([][]*plot.Plot, len(panels)), panelWidth
	for i, panel := range panels {
		p, err := panel.build()
		if err != nil {
			return err
		}
		plots[i], width = []*plot.Plot{p}, max(width, panel.width())
	}
	canvas := vgsvg.New(width, panelHeight*vg.Length(len(panels)))
	page := draw.New(canvas)
	// A page that is viewed on a dark background must bring its own.
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: len(panels), Cols: 1, PadY: 2 * margin, PadTop: margin, PadBottom: margin, PadLeft: margin, PadRight: 2 * margin}
	for i, p := range plots {
		p[0].Draw(tiles.At(page, 0, i))
	}
	_, err := canvas.WriteTo(w)
	return err
}

// Save writes a figure to a file.
func Save(path string, panels ...Panel) error {
	var text bytes.Buffer
	if err := Write(&text, panels...); err != nil {
		return err
	}
	return wholefile.Write(path, text.Bytes())
}

func newPlot(title string) *plot.Plot {
	p := plot.New()
	for _, f := range []*font.Font{
		&p.Title.TextStyle.Font, &p.Legend.TextStyle.Font,
		&p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font,
	} {
		f.Variant, f.Size = "Sans", 9
	}
	p.Title.Text, p.Title.TextStyle.Font.Size, p.Title.Padding = title, 11, margin/2
	p.Legend.Top, p.Legend.Left = true, true
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 230}
	p.Add(grid)
	return p
}

func (a Axis) shows(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) && (v > 0 || !a.Log) }

// apply sets up an axis that has all its data, with some room at each end.
func (a Axis) apply(axis *plot.Axis) {
	axis.Label.Text = a.Label
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 1
	}
	if !a.Log {
		room := max((axis.Max-axis.Min)/20, 1e-3)
		axis.Min, axis.Max = axis.Min-room, axis.Max+room
		return
	}
	room := max(math.Pow(axis.Max/axis.Min, 0.05), 1.05)
	axis.Min, axis.Max, axis.Scale, axis.Tick.Marker = axis.Min/room, axis.Max*room, plot.LogScale{}, plot.TickerFunc(logTicks)
}

// seriesColor follows the palette of Okabe and Ito, which colour-blind readers can tell apart.
func seriesColor(i int) color.Color {
	palette := [...]color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}}
	return palette[i%len(palette)]
}

func seriesGlyph(i int) draw.GlyphStyle {
	shapes := [...]draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.CrossGlyph{}, draw.RingGlyph{}}
	return draw.GlyphStyle{Color: seriesColor(i), Radius: 2.2, Shape: shapes[i%len(shapes)]}
}

// addGuide draws a dashed line for the eye to compare with.
func addGuide(p *plot.Plot, from, to plotter.XY) error {
	line, err := plotter.NewLine(plotter.XYs{from, to})
	if err != nil {
		return err
	}
	line.Color, line.Dashes = color.Gray{Y: 110}, []vg.Length{3, 3}
	p.Add(line)
	return nil
}
