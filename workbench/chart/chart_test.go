package chart

import (
	"bytes"
	"encoding/xml"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// texts draws panels, and returns the figure's text.
func texts(t *testing.T, panels ...Panel) []string {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, Write(&out, panels...))
	assert.NotContains(t, out.String(), "NaN")
	var figure struct {
		Texts   []string `xml:"g>text"`
		Rotated []string `xml:"g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(out.Bytes(), &figure))
	return append(figure.Texts, figure.Rotated...)
}

func TestPanelsShowTheirNames(t *testing.T) {
	frame := Categories{Title: "a < b & c", Names: []string{"first", "second"}, Y: Axis{Label: "ratio", Log: true}, Guides: []float64{1}}
	assert.Subset(t, texts(t,
		Dots{frame, []Intervals{{"dots", []Interval{{1.5, 1.2, 2}, {Value: 30}}}}},
		Boxes{frame, []Samples{{"boxes", [][]float64{{1, 2, 3, 400}, nil}}}},
		Scatter{X: Axis{Label: "cost", Log: true}, Diagonal: true, Series: []Points{{"points", []float64{1, 5}, []float64{2, 4}}}},
	), []string{"a < b & c", "first", "second", "ratio", "dots", "boxes", "points", "cost", "20"})
}

func TestValuesThatCannotBeShownAreLeftOut(t *testing.T) {
	bad, log := []float64{0, -1, math.NaN(), math.Inf(1)}, Axis{Log: true}
	frame := Categories{Title: "empty", Names: []string{"x"}, Y: log}
	assert.Contains(t, texts(t,
		Scatter{X: log, Y: log, Diagonal: true, Series: []Points{{"", bad, bad}}},
		Dots{frame, []Intervals{{"", []Interval{{math.NaN(), 0, 1}}}}},
		Boxes{frame, []Samples{{"", [][]float64{bad}}}},
		Dots{},
	), "empty")
}
