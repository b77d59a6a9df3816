package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/riffle/riffle/workbench/measure"
)

// series is one workload's measurements.
type series struct {
	name    string
	entries []*entry
}

// The chart's layout, in pixels. Each workload has a panel, with a bar for each query on a scale of powers of two.
const (
	chartWidth, chartMargin = 1000, 50
	panelHeight, plotHeight = 250, 170
	titleHeight             = 35
	leastPower, mostPower   = -5, 2
)

func writeChart(path string, all []series) error {
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`+"\n",
		chartWidth, panelHeight*len(all))
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for i, s := range all {
		fmt.Fprintf(&svg, `<g transform="translate(%d %d)">`+"\n", chartMargin, i*panelHeight+titleHeight)
		drawPanel(&svg, s)
		svg.WriteString("</g>\n")
	}
	svg.WriteString("</svg>\n")
	return os.WriteFile(path, []byte(svg.String()), 0o666)
}

func heightOf(ratio float64) float64 {
	return plotHeight * (mostPower - min(max(math.Log2(ratio), leastPower), mostPower)) / (mostPower - leastPower)
}

func drawPanel(svg *strings.Builder, s series) {
	const width = chartWidth - 2*chartMargin
	entries := slices.DeleteFunc(slices.Clone(s.entries), func(e *entry) bool { return e.err != nil })
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.ratio(), b.ratio()) })
	for power := leastPower; power <= mostPower; power++ {
		ratio := math.Pow(2, float64(power))
		fmt.Fprintf(svg, `<path d="M0 %.1fh%d" stroke="#ddd"/><text x="-6" y="%.1f" text-anchor="end">%.2g</text>`+"\n",
			heightOf(ratio), width, heightOf(ratio)+4, ratio)
	}
	var ratios []float64
	for i, e := range entries {
		step, colour := float64(width)/float64(len(entries)), "#2b6cb0"
		ratios = append(ratios, e.ratio())
		if e.ratio() > 1 {
			colour = "#c53030"
		}
		x, name := step*(float64(i)+0.5), html.EscapeString(e.name)
		fmt.Fprintf(svg, `<path d="M%.1f %.1fV%.1f" stroke="%s" stroke-width="%.1f"><title>%s: %.2f</title></path>`,
			x, heightOf(1), heightOf(e.ratio()), colour, 0.75*step, name, e.ratio())
		fmt.Fprintf(svg, `<text transform="translate(%.1f %d) rotate(-90)" text-anchor="end" font-size="9">%s</text>`+"\n", x+3, plotHeight+4, name)
	}
	fmt.Fprintf(svg, `<path d="M0 %.1fh%d" stroke="black"/>`+"\n", heightOf(1), width)
	fmt.Fprintf(svg, `<text y="-12" font-size="14">%s: Riffle's time over DuckDB's. Lower is better. The geometric mean of %d queries is %.2f.</text>`+"\n",
		s.name, len(entries), measure.GeometricMean(ratios))
}
