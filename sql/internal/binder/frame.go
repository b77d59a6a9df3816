package binder

import (
	"math"
	"slices"
	"strings"

	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/sql/internal/ast"
	"github.com/riffle/riffle/sql/internal/diagnose"
	"github.com/riffle/riffle/sql/internal/limits"
	"github.com/riffle/riffle/types"
)

// defineWindows resolves a WINDOW clause, in which each entry may extend an earlier one.
func (b *binder) defineWindows(entries []ast.NamedWindow) {
	if len(entries) > limits.JoinTables {
		panic(diagnose.PastLimit(entries[0].Name.Pos(), limits.JoinTables, "different windows in one SELECT"))
	}
	for _, entry := range entries {
		defined := b.block.namedWindows
		if slices.ContainsFunc(defined, func(w ast.NamedWindow) bool { return w.Name.Text == entry.Name.Text }) {
			panic(diagnose.At(entry.Name.Pos(), diagnose.WindowingError, "window %q is already defined", entry.Name.Text))
		}
		b.block.namedWindows = append(defined, ast.NamedWindow{Name: entry.Name, Window: b.resolveWindow(entry.Window, defined)})
	}
}

// resolveWindow returns a definition with what it takes from its base filled in.
func (b *binder) resolveWindow(w *ast.Window, named []ast.NamedWindow) *ast.Window {
	if w.Base.Text == "" {
		return w
	}
	var names []string
	for _, entry := range named {
		base := entry.Window
		switch names = append(names, entry.Name.Text); {
		case entry.Name.Text != w.Base.Text:
			continue
		case w.Bare:
			return base
		case w.Partition != nil, w.OrderBy != nil && base.OrderBy != nil, base.Frame != nil:
			panic(diagnose.At(w.Pos(), diagnose.WindowingError, "a window can add only ORDER BY and a frame to window %q, which must lack them", w.Base.Text))
		}
		return &ast.Window{At: w.At, Partition: base.Partition, OrderBy: slices.Concat(base.OrderBy, w.OrderBy), Frame: w.Frame}
	}
	panic(diagnose.At(w.Base.Pos(), types.UndefinedObject, "window %q does not exist", w.Base.Text).Hint(diagnose.Suggest(w.Base.Text, names)))
}

// frame binds a frame. Under RANGE it may convert the window's sort key, to suit the offsets.
func (b *binder) frame(f *ast.Frame, w *window) operators.Frame {
	if f == nil {
		return defaultFrame()
	}
	frame := operators.Frame{
		Unit:    operators.FrameRange,
		Start:   operators.Bound{Kind: f.Start.Kind},
		End:     operators.Bound{Kind: f.End.Kind},
		Exclude: f.Exclude,
	}
	var bounds []*operators.Bound
	var offsets []operand
	for i, written := range [...]ast.Bound{f.Start, f.End} {
		if written.Offset != nil {
			bounds, offsets = append(bounds, [...]*operators.Bound{&frame.Start, &frame.End}[i]), append(offsets, b.expr(written.Offset))
		}
	}
	switch f.Unit {
	case "rows":
		frame.Unit = operators.FrameRows
	case "groups":
		frame.Unit = operators.FrameGroups
		if len(w.keys) == 0 {
			panic(diagnose.At(f.Pos(), diagnose.WindowingError, "a GROUPS frame needs an ORDER BY"))
		}
	}
	offsetType := types.Int64
	if frame.Unit == operators.FrameRange && offsets != nil {
		offsetType = b.rangeType(f, w, offsets)
		if w.keys[0].Type == types.TimestampTZ && !b.zone.IsUTC() {
			frame.Zone = b.zone
		}
	}
	for i, o := range offsets {
		if offsetType == types.Int64 {
			bounds[i].Offset = b.bigint(o, strings.ToUpper(f.Unit))
		} else {
			bounds[i].Offset = b.as(o, offsetType)
		}
		checkOffset(bounds[i].Offset, o.pos)
	}
	return frame
}

// rangeType returns the type of a RANGE frame's offsets.
func (b *binder) rangeType(f *ast.Frame, w *window, offsets []operand) types.Type {
	if len(w.keys) != 1 {
		panic(diagnose.At(f.Pos(), diagnose.WindowingError, "a RANGE frame with an offset needs exactly one ORDER BY key"))
	}
	key := w.keys[0]
	for _, o := range offsets {
		onTime := (key.Type.HasDate() || key.Type == types.Time || key.Type == types.Interval) && (o.typ == types.Interval || o.typ == types.Unknown)
		if !onTime && (!key.Type.IsNumeric() || !o.typ.IsNumeric() && o.typ != types.Unknown) {
			panic(diagnose.At(o.pos, types.DatatypeMismatch, "RANGE cannot offset a key of type %s by a value of type %s", key.Type, o.typ))
		}
	}
	if !key.Type.IsNumeric() {
		if key.Type == types.Date {
			w.keys[0] = b.q.Cast(key, types.Timestamp)
		}
		return types.Interval
	}
	common := b.commonType("RANGE", append([]operand{computed(key, f.Pos())}, offsets...))
	if common.IsInteger() {
		return types.Int64
	}
	if common.IsFloat() {
		common = types.Float64
	}
	if !key.Type.ComparableWith(common) {
		w.keys[0] = b.q.Cast(key, common)
	}
	return common
}

func checkOffset(offset *operators.Scalar, pos int) {
	if !offset.Cols().Empty() || offset.Volatile() {
		panic(diagnose.At(pos, diagnose.InvalidColumnReference, "a frame's offset must be a constant or a parameter"))
	}
	value, ok := constant(offset, pos)
	size, _ := value.AsFloat()
	if value.Kind() == types.KindInterval {
		size = value.Span().Length().Float64()
	}
	if ok && (value.IsNull() || size < 0 || math.IsNaN(size)) {
		panic(diagnose.At(pos, types.InvalidParameter, "a frame's offset must not be NULL or negative"))
	}
}
