package unparse

import (
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
)

func (p *printer) window(input *operators.Node, op *operators.Window, needed operators.ColSet) *block {
	calls := slices.DeleteFunc(slices.Clone(op.Calls), func(call operators.WindowCall) bool { return !needed.Contains(call.Call.Col) })
	if len(calls) == 0 {
		return p.relation(input, needed)
	}
	reads := calls.Usage().Reads.Union(op.Partition).Union(op.Ordering.Cols())
	b := p.own(p.relation(input, needed.Union(reads)), reads)
	var partition []expr
	for col := range op.Partition.All() {
		partition = append(partition, b.cols[col])
	}
	for _, call := range calls {
		var clauses []string
		if len(partition) > 0 {
			clauses = append(clauses, "PARTITION BY "+list(partition))
		}
		frame := p.frame(call, op.Ordering.Empty())
		if keys := p.windowKeys(op.Ordering, call.Frame, b); len(keys) > 0 {
			clauses = append(clauses, "ORDER BY "+strings.Join(keys, ", "))
		} else if p.dialect == Spark && (call.Func != operators.WindowAggregate || frame != "") {
			clauses = append(clauses, "ORDER BY true") // Spark insists on an order.
		}
		if frame != "" {
			clauses = append(clauses, frame)
		}
		e := p.windowCall(call, scope{b}, " OVER ("+strings.Join(clauses, " ")+")")
		e.costly = true
		b.cols[call.Call.Col] = e
	}
	b.windowed = true
	return b
}

// windowKeys writes a window's ordering. The system would add days and months to an instant in the
// zone of its own session, so it gets what the frame's clocks read.
func (p *printer) windowKeys(ordering operators.Ordering, f operators.Frame, b *block) []string {
	if f.Unit != operators.FrameRange || f.Start.Offset == nil && f.End.Offset == nil || p.q.Column(ordering[0].Col).Type != types.TimestampTZ {
		return p.sortKeys(ordering, b, nil)
	}
	zone := f.Zone
	if !zone.IsFixed() {
		if !isElapsed(f.Start.Offset) || !isElapsed(f.End.Offset) {
			panic(p.refuse("a frame of days or months in the time zone %s", zone))
		}
		zone = types.UTC
	}
	key := ordering[0]
	reading := p.inZone(zone, p.q.Col(key.Col), types.Timestamp, scope{b})
	return []string{reading.text + p.direction(key.Descending, key.NullsFirst)}
}

// isElapsed reports whether a bound has no offset, or a constant one with no days or months.
func isElapsed(offset *operators.Scalar) bool {
	if offset == nil {
		return true
	}
	value, constant := offset.AsConst()
	return constant && value.Span().Days == 0 && value.Span().Months == 0
}

func (p *printer) windowCall(call operators.WindowCall, in scope, over string) expr {
	if call.Func == operators.WindowAggregate {
		return p.aggregateCall(call.Call, in, over)
	}
	counted := 1
	if call.Func == operators.Ntile {
		counted = 0
	}
	args := p.each(call.Call.Args, in, p.typed)
	if counted < len(args) {
		count := call.Call.Args[counted]
		if value, _ := count.AsConst(); p.dialect == Spark && value.IsNull() {
			panic(p.refuse("%s with a count that is NULL or not a constant", call.Func))
		}
		args[counted] = p.integer(count, in)
	}
	if len(args) == 3 && p.lacksNumeric(call.Call.Args[0].Type) {
		// The system would round the default of lag or lead to the value's scale. This gives the value their common type.
		args[0] = atom("CASE WHEN true THEN " + args[0].text + " ELSE " + args[2].text + " END")
	}
	e := atom(call.Func.String() + "(" + list(args) + ")" + over)
	if result := p.q.Column(call.Call.Col).Type; call.Func == operators.Ntile || p.dialect == Spark && call.Func <= operators.DenseRank {
		return p.cast(e, result)
	}
	return e
}

// frame returns "" for the default frame, and for a function that ignores its frame.
func (p *printer) frame(call operators.WindowCall, unordered bool) string {
	f := call.Frame
	if call.Func != operators.WindowAggregate && call.Func < operators.FirstValue || f == (operators.Frame{End: operators.Bound{Kind: operators.CurrentRow}}) {
		return ""
	}
	if f.Exclude != operators.ExcludeNoOthers && p.dialect == Spark {
		panic(p.refuse("EXCLUDE in a frame"))
	}
	if f.Start.Offset == nil && f.End.Offset == nil && f.Unit != operators.FrameRows {
		f.Unit = operators.FrameRange
		if unordered { // All rows are peers.
			return "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING" + f.Exclude.String()
		}
	}
	if f.Unit == operators.FrameGroups && p.dialect == Spark {
		panic(p.refuse("a GROUPS frame with an offset"))
	}
	return [...]string{"RANGE", "ROWS", "GROUPS"}[f.Unit] + " BETWEEN " + p.bound(f.Start) + " AND " + p.bound(f.End) + f.Exclude.String()
}

func (p *printer) bound(b operators.Bound) string {
	text := [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind]
	if b.Offset == nil {
		return text
	}
	offset := b.Offset
	if _, widened := offset.Op.(*operators.Cast); widened && offset.Type == types.Int64 && offset.Args[0].Type.IsInteger() {
		offset = offset.Args[0]
	}
	return p.compared(offset, nil).above(collateLevel) + text
}
