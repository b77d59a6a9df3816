package cardinality

import (
	"math"
	"slices"

	"github.com/riffle/riffle/operators"
)

// fanout says how many partners a table's rows have in the joins of one class, where that is uneven.
// A table with two such columns may have its most joined rows by one among its most joined by the other.
type fanout struct {
	of    *column
	class *class
	cells []uint16
	// spread has each cell's share of the table's rows.
	spread []float64
	// partners has those of a row in each cell, and variance is theirs over the square of their mean.
	partners []float64
	variance float64
	// lifts caches lift.
	lifts map[*fanout]float64
	// partnered is set once it has been asked for.
	partnered *sample
}

// A fanout matters from leastVariance, and a pair from leastVariances multiplied. Fewer sampled rows
// than leastPaired show no correlation.
const leastVariance, leastVariances, leastPaired = 0.25, 1, 30

// fanouts returns those of the class's tables that are uneven.
func (k *class) fanouts() []*fanout {
	if k.uneven != nil || k.domain == nil {
		return k.uneven
	}
	k.uneven = []*fanout{}
	buffer := make([]float64, 0, len(k.domain.Keys))
	for i, c := range k.counted {
		cells := c.countsIn(k.domain).Cells
		if !c.fromTable() || cells == nil || c.sample.size() < leastPaired {
			continue
		}
		buffer = k.partners(i, buffer[:0])
		var rows, sum, squares float64
		for cell, share := range k.spreads[i] {
			rows = rows + share
			sum = sum + share*buffer[cell]
			squares = squares + share*buffer[cell]*buffer[cell]
		}
		if variance := rows*squares/(sum*sum) - 1; variance > leastVariance && !math.IsInf(variance, 1) {
			k.uneven = append(k.uneven, &fanout{of: c, class: k, cells: cells, spread: k.spreads[i], partners: slices.Clone(buffer), variance: variance})
		}
	}
	return k.uneven
}

// partners appends, for each cell, a number in proportion to the partners that a row of one member has there.
func (k *class) partners(member int, list []float64) []float64 {
	list = append(list, 0)
	for cell := 1; cell < len(k.domain.Keys); cell++ {
		product := 1.0
		for i, shares := range k.spreads {
			if i != member {
				product *= shares[cell] / float64(k.domain.Keys[cell])
			}
		}
		list = append(list, product)
	}
	return list
}

// A cell's rows are taken to have no partners if fewer than leastPresent of its keys do, as long as
// such cells make at most mostIgnored of the join.
const leastPresent, mostIgnored = 0.2, 0.2

// joined returns the sample less the rows that have no partner.
func (f *fanout) joined() *sample {
	if f.partnered != nil {
		return f.partnered
	}
	from, domain := f.of.sample, f.class.domain
	absent := make([]bool, len(domain.Keys))
	for _, c := range f.class.counted {
		for cell, keys := range c.countsIn(domain).Distinct {
			absent[cell] = absent[cell] || cell == 0 || c != f.of && keys < leastPresent*domain.Keys[cell]
		}
	}
	var pairs, ignored, share float64
	for cell, rows := range f.spread {
		pairs += rows * f.partners[cell]
		if absent[cell] {
			ignored += rows * f.partners[cell]
		} else {
			share += rows
		}
	}
	if 2*share > 1 || ignored >= mostIgnored*pairs {
		f.partnered = from
		return from
	}
	f.partnered = &sample{table: from.table, stats: from.stats, all: from.all}
	for i := range from.size() {
		if row := from.row(i); !absent[f.cells[row]] {
			f.partnered.passing = append(f.partnered.passing, int32(row))
			f.partnered.rows += from.weight(row)
		}
	}
	return f.partnered
}

// joinFanouts sets the fanouts of an inner join whose equalities make those classes.
func (r *relation) joinFanouts(classes operators.Classes, left, right *relation) {
	var merged operators.ColSet
	for _, class := range classes {
		merged = merged.Union(class)
	}
	r.fanouts = slices.DeleteFunc(slices.Concat(left.fanouts, right.fanouts), func(f *fanout) bool { return merged.Contains(f.of.id) })
	for _, class := range classes {
		r.fanouts = append(r.fanouts, r.classOf(class).fanouts()...)
	}
}

func liftOf(fanouts []*fanout) float64 {
	// A table's pairs overlap in what they explain, so each of its fanouts has a part in all of them together.
	product := 1.0
	for i, a := range fanouts {
		columns := 0
		for _, b := range fanouts {
			if a.of.source == b.of.source {
				columns++
			}
		}
		for _, b := range fanouts[:i] {
			if a.of.source == b.of.source && a.variance*b.variance >= leastVariances {
				product *= math.Pow(a.lift(b), 2/float64(columns))
			}
		}
	}
	return product
}

// lift returns how many times as many rows a table's two joins give together as they would if independent.
func (f *fanout) lift(other *fanout) float64 {
	if other.of.id < f.of.id {
		f, other = other, f
	}
	lift, known := f.lifts[other]
	if !known {
		if f.lifts == nil {
			f.lifts = map[*fanout]float64{}
		}
		lift = f.measureLift(other)
		f.lifts[other] = lift
	}
	return lift
}

func (f *fanout) measureLift(other *fanout) float64 {
	for _, c := range f.class.columns {
		// The parts of a composite key are corrected for as such.
		if c.source != f.of.source && slices.ContainsFunc(other.class.columns, func(d *column) bool { return d.source == c.source }) {
			return 1
		}
	}
	s := f.of.sample
	var rows, first, second, both, variance float64
	for i := range s.size() {
		row := s.row(i)
		w := s.weight(row)
		a := f.partners[f.cells[row]]
		b := other.partners[other.cells[row]]
		rows = rows + w
		first = first + w*a
		second = second + w*b
		both = both + w*a*b
		variance = variance + w*max(w-1, 0)*a*b*a*b
	}
	return believed(both/first*rows/second, variance/both/both)
}

// believed returns a measured lift as far as it stands out from its sampling error, which is given as a relative variance.
func believed(measured, variance float64) float64 {
	log := math.Log(measured)
	lift := math.Exp(log * log * log / (log*log + variance))
	if !(lift > 0) || math.IsInf(lift, 1) {
		return 1
	}
	return lift
}
