package cardinality

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Distinct implements operators.EstimateDetail.
func (r *relation) Distinct(cols operators.ColSet) float64 {
	at := slices.IndexFunc(r.counted, func(known countedCols) bool { return known.cols == cols && known.rows == r.rows })
	if at < 0 {
		at = len(r.counted)
		r.counted = append(r.counted, countedCols{cols, r.rows, min(r.groups(cols), max(r.rows, 1))})
	}
	return r.counted[at].distinct
}

// countedCols is the combinations of some columns, in a relation with that many rows.
type countedCols struct {
	cols           operators.ColSet
	rows, distinct float64
}

// groups is Distinct as it would be without partial aggregates, which lose no combination.
func (r *relation) groups(cols operators.ColSet) float64 {
	rows := max(r.unfolded(), 1)
	if cols.Empty() {
		return 1
	}
	if r.props.IsKey(cols) {
		return max(r.rows, 1)
	}
	// So many columns tell nearly all rows apart, and a wide table may have thousands more.
	const mostColumns = 64
	if cols.Len() > mostColumns {
		cols = cols.List()[:mostColumns].Set()
	}
	var columns []*column
	for id := range r.props.Reduce(cols, operators.ColSet{}).All() {
		c := r.column(id)
		for equal := range r.equal.Of(id).All() {
			if other := r.column(equal); other.distinct < c.distinct {
				c = other
			}
		}
		columns = append(columns, c)
	}
	combinations := 1.0
	sources := partition(columns, func(a, b *column) bool { return a.source == b.source })
	for _, same := range sources {
		combinations *= min(combinationsOf(same), groupsBelow(same), r.rowsJoined(same[0].source), r.joinedCombinations(same))
	}
	// From here on, a run counts as one row.
	runs := r.runsOf(cols)
	drawn := max(rows/runs.together, 1)
	switch from := columns[0].source; {
	case len(sources) > 1:
	case runs != noRuns && columns[0].sample != nil && columns[0].sample.all == r.driver.source.sample:
		all := max(from.rows/runs.length, drawn)
		// One column's values were counted, and the runs only sampled.
		if len(columns) == 1 && combinations > all {
			all, drawn = combinations, drawn*combinations/all
		}
		return thin(min(combinations, all), all, drawn)
	case drawn <= from.rows:
		return thin(combinations, from.rows, drawn)
	case r.joined:
		// A join that gives more rows than a table has is taken to keep all of them, as a smaller one keeps a part.
		return combinations
	}
	return max(-combinations*math.Expm1(-drawn/combinations), 1)
}

// groupsBelow bounds the combinations of some columns of an aggregate, a union or a shared subplan by those in its inputs.
func groupsBelow(columns []*column) float64 {
	var cols operators.ColSet
	for _, c := range columns {
		cols = cols.Add(c.id)
	}
	// A single column's count has come from there already.
	from := columns[0].source
	if from.groupsOf == nil || len(columns) == 1 || !cols.SubsetOf(from.props.Cols) {
		return math.Inf(1)
	}
	return from.groupsOf(cols)
}

// combinationsOf returns how many combinations some columns of one source have.
func combinationsOf(columns []*column) float64 {
	combinations := 1.0
	for _, same := range partition(columns, func(a, b *column) bool { return a.sample == b.sample }) {
		product, most := 1.0, 1.0
		for _, c := range same {
			values := c.distinct + math.Ceil(c.nulls)
			product, most = product*values, max(most, values)
		}
		switch s := same[0].sample; {
		case s == nil:
		case s != s.all && most > 1:
			product = min(product, s.distinct(same))
		case len(same) > 1 && product > most:
			product = min(product, max(s.distinct(same), most))
		}
		combinations *= product
	}
	return combinations
}

// rowsJoined bounds how many of a source's rows are in r. A join on a unique column keeps no more of
// them than the other side has values.
func (r *relation) rowsJoined(from *baseRelation) float64 {
	if r.uniqueJoins == nil {
		r.uniqueJoins = r.findUniqueJoins()
	}
	rows := from.rows
	for _, join := range r.uniqueJoins {
		if join.source == from {
			rows = max(min(rows, join.values), 1)
		}
	}
	return rows
}

// nearlyUnique is the share of its rows from which a column's values are taken not to repeat.
const nearlyUnique = 0.95

// uniqueJoin is a unique column of a source, with the fewest values of a column that it equals.
type uniqueJoin struct {
	source *baseRelation
	values float64
}

func (r *relation) findUniqueJoins() []uniqueJoin {
	joins := []uniqueJoin{}
	for _, class := range r.equal {
		first, fewest := len(joins), math.Inf(1)
		for id := range class.All() {
			c := r.column(id)
			fewest = min(fewest, c.distinct)
			if c.distinct >= nearlyUnique*c.source.rows {
				joins = append(joins, uniqueJoin{source: c.source})
			}
		}
		for i := first; i < len(joins); i++ {
			joins[i].values = fewest
		}
	}
	return joins
}

// joinedCombinations bounds those of a table's columns when joins keep only a part of it, as of a calendar.
func (r *relation) joinedCombinations(columns []*column) float64 {
	bound := math.Inf(1)
	for _, f := range r.fanouts {
		if f.of.source == columns[0].source && !slices.ContainsFunc(columns, func(c *column) bool { return !c.fromTable() }) && f.joined() != f.of.sample {
			bound = min(bound, max(min(f.joined().distinct(columns), f.joined().rows), 1))
		}
	}
	return bound
}

// partition sorts columns into sets of those that are alike.
func partition(columns []*column, alike func(a, b *column) bool) (sets [][]*column) {
	for _, c := range columns {
		if i := slices.IndexFunc(sets, func(set []*column) bool { return alike(set[0], c) }); i >= 0 {
			sets[i] = append(sets[i], c)
		} else {
			sets = append(sets, []*column{c})
		}
	}
	return sets
}

// thin returns how many of some equally common values remain when a share of their rows is kept.
func thin(values, rows, kept float64) float64 {
	if kept >= rows {
		return values
	}
	return max(min(-values*math.Expm1(rows/values*math.Log1p(-kept/rows)), kept), 1)
}

func ordinalsOf(columns []*column) (ordinals operators.ColSet) {
	for _, c := range columns {
		ordinals = ordinals.Add(operators.ColID(c.ordinal + 1))
	}
	return ordinals
}

// distinct returns how many combinations of some of the table's columns the rows that pass have,
// or infinity if the sample cannot tell.
func (s *sample) distinct(columns []*column) float64 {
	if slices.ContainsFunc(columns, func(c *column) bool { return s.stats.Columns[c.ordinal].Distinct >= nearlyUnique*s.stats.Rows }) {
		return s.rows
	}
	ordinals := ordinalsOf(columns)
	count, known := s.combinations[ordinals]
	if !known {
		if s.combinations == nil {
			s.combinations = map[operators.ColSet]float64{}
		}
		count = s.countDistinct(columns)
		s.combinations[ordinals] = count
	}
	return count
}

// mostHashed is how many sampled rows are looked at, and leastRepeats how many of those must repeat another.
// Few values that are seen twice are no guide to more than mostOncePerTwice times as many that are seen once.
const mostHashed, leastRepeats, mostOncePerTwice = 1024, 8, 10

// scattered holds fixed random places from 0 to 1, in order. Even ones would never pick two rows that are
// stored together, and so would take a table in the order of time to have too many hours.
var scattered = func() []float64 {
	random, places := rand.New(rand.NewPCG(1, 1)), make([]float64, mostHashed)
	for i := range places {
		places[i] = random.Float64()
	}
	slices.Sort(places)
	return places
}()

// drawn fills up to mostHashed rows with different passing rows of the sample, and returns as many as there are.
func (s *sample) drawn(rows []int32) []int32 {
	size, at := s.size(), -1
	rows = rows[:min(size, len(rows))]
	for i := range rows {
		at = min(max(int(scattered[i]*float64(size)), at+1), size-len(rows)+i)
		rows[i] = int32(s.row(at))
	}
	return rows
}

func (s *sample) countDistinct(columns []*column) float64 {
	// Their constant capacity keeps these on the stack.
	rows := s.drawn(make([]int32, mostHashed))
	hashes := make([]operators.Hash, mostHashed)[:len(rows)]
	for i := 0; i < len(columns) && len(rows) > 0; i++ {
		hashRows(s.stats.Sample[columns[i].ordinal], rows, hashes)
	}
	return s.extrapolate(hashes)
}

// extrapolate returns how many values the passing rows have, given the hashes of those of some. It uses Chao and
// Lin's estimator for sampling without replacement, which goes by the numbers of values that were seen once and twice.
func (s *sample) extrapolate(hashes []operators.Hash) float64 {
	seen, once, twice := countRepeats(hashes)
	n := float64(len(hashes))
	fraction := n / (s.rows - s.recent)
	switch {
	case fraction >= 1 && n > 0:
	// One common combination, such as that of NULLs, says nothing of how many rare ones there are.
	case n-seen < leastRepeats || twice < leastRepeats && once > mostOncePerTwice*(twice+1):
		return math.Inf(1)
	default:
		seen += once * max(once-1, 0) / (2*(twice+1)*n/(n-1) + once*fraction/(1-fraction))
	}
	// Recent rows may bring values of their own.
	return seen + min(s.recent, seen*s.recent/(s.rows-s.recent)+1)
}

func hashRows(v *vector.Vector, rows []int32, hashes []operators.Hash) {
	isInt, isText := v.Encoding().IsInt(), v.Encoding() == vector.Extents
	if v.Type().Kind == types.KindCollated {
		isInt, isText = false, false
	}
	if isInt && v.Nulls() == nil {
		hashInts(v, rows, hashes)
		return
	}
	for i, row := range rows {
		switch h := hashes[i].Add(1); {
		case v.IsNull(int(row)):
			hashes[i] = h
		case isInt:
			hashes[i] = h.Add(uint64(v.Int(int(row))))
		case isText:
			hashes[i] = h.Add(vector.HashText(v.Text(int(row))))
		default:
			hashes[i] = h.Add(vector.HashText(string(v.Type().Canonical(v.Value(int(row))).AppendKey(nil))))
		}
	}
}

func hashInts(v *vector.Vector, rows []int32, hashes []operators.Hash) {
	switch v.Encoding() {
	case vector.Int8:
		hashElements(vector.Data[int8](v), rows, hashes)
	case vector.Int16:
		hashElements(vector.Data[int16](v), rows, hashes)
	case vector.Int32:
		hashElements(vector.Data[int32](v), rows, hashes)
	default:
		hashElements(vector.Data[int64](v), rows, hashes)
	}
}

func hashElements[T vector.Integer](elements []T, rows []int32, hashes []operators.Hash) {
	for i, row := range rows {
		hashes[i] = hashes[i].Add(1).Add(uint64(elements[row]))
	}
}

func countRepeats(hashes []operators.Hash) (seen, once, twice float64) {
	// Each slot has the position of a hash, from 1, and how often it occurs.
	slots := make([]struct{ at, count uint16 }, 4*mostHashed)[:2<<bits.Len(uint(len(hashes)))]
	for i, h := range hashes {
		at := int(h.Add(0)>>1) & (len(slots) - 1)
		for slots[at].at != 0 && hashes[slots[at].at-1] != h {
			at = (at + 1) & (len(slots) - 1)
		}
		slots[at].at = uint16(i + 1)
		slots[at].count++
		switch slots[at].count {
		case 1:
			seen, once = seen+1, once+1
		case 2:
			once, twice = once-1, twice+1
		case 3:
			twice--
		}
	}
	return seen, once, twice
}
