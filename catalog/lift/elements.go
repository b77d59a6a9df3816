package lift

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func unbox[T Element](v types.Value) (x T) {
	switch to := any(&x).(type) {
	case *int64:
		*to = v.Int()
	case *float64:
		*to, _ = v.AsFloat()
	case *string:
		*to = v.Text()
	case *types.Number:
		*to = v.Number()
	case *types.Span:
		*to = v.Span()
	}
	return x
}

func box[T Element](x T, t types.Type) types.Value {
	switch from := any(&x).(type) {
	case *int64:
		return t.FromInt(*from)
	case *float64:
		return t.FromFloat(*from)
	case *string:
		return t.FromBytes(*from)
	case *types.Number:
		return types.NewNumber(*from)
	default:
		return types.NewInterval(*from.(*types.Span))
	}
}

// reader gives the elements of one argument.
type reader[T Element] struct {
	buffer vector.Buffer
	texts  []string
}

// read returns nil for decimals that are too wide to be read as int64.
func (r *reader[T]) read(v *vector.Vector) (elements []T) {
	switch to := any(&elements).(type) {
	case *[]int64:
		if v.Encoding().IsInt() {
			*to = r.buffer.Ints(v)
		}
	case *[]float64:
		*to = r.buffer.Floats(v)
	case *[]types.Number:
		*to = r.buffer.Numbers(v)
	case *[]types.Span:
		*to = vector.Data[types.Span](v)
	case *[]string:
		v = r.buffer.Decode(v)
		texts, bytes := vector.Resize(r.texts, v.Len()), v.Bytes()
		for i, e := range vector.Data[vector.Extent](v) {
			texts[i] = e.In(bytes)
		}
		*to, r.texts = texts, texts
	}
	return elements
}

// release ends a batch, so that its bytes do not stay alive while the next one's are made.
func (r *reader[T]) release() { clear(r.texts) }

// checkedRows is how many rows a kernel computes between asking whether to stop.
const checkedRows = 16

// rows keeps track of which of a result's rows are NULL.
type rows struct {
	count int
	nulls []bool
	// flags holds nulls once they are no longer just an argument's.
	union, flags vector.Buffer
	isOwn        bool
	selected     []int32
}

func (r *rows) begin(args []*vector.Vector) {
	r.count, r.nulls, r.isOwn = args[0].Len(), r.union.UnionNulls(args...), false
}

// live returns the rows in which no argument is NULL.
func (r *rows) live() []int32 {
	if r.nulls == nil {
		return vector.Sequence(r.count)
	}
	r.selected = vector.Resize(r.selected, r.count)
	return vector.SelectFlagged(r.nulls, false, vector.Sequence(r.count), r.selected)
}

// goesOn takes a row's error, and reports whether the kernel should go on.
func (r *rows) goesOn(row int32, err error, check func() error) bool {
	if err == nil {
		return check == nil || check() == nil
	}
	if !errors.Is(err, ErrNull) {
		return false
	}
	if !r.isOwn {
		flags := r.flags.Flags(r.count)
		clear(flags[copy(flags, r.nulls):])
		r.nulls, r.isOwn = flags, true
	}
	r.nulls[row] = true
	return row%checkedRows != 0 || check == nil || check() == nil
}

// writer makes a vector of results.
type writer[T Element] struct {
	rows
	result      types.Type
	out, digits vector.Buffer
	texts       []string
	numbers     []types.Number
	copied      Texts
}

// start returns a place for each result. That of a NULL row holds a valid element already.
func (w *writer[T]) start(args []*vector.Vector) (out []T) {
	w.begin(args)
	switch to := any(&out).(type) {
	case *[]int64:
		*to = vector.Reserve[int64](&w.out, w.result, vector.Int64, w.count)
	case *[]float64:
		*to = vector.Reserve[float64](&w.out, w.result, vector.Float64, w.count)
	case *[]types.Number:
		w.numbers = vector.Reserve[types.Number](&w.out, types.Numeric, vector.Numbers, w.count)
		*to = w.numbers
	case *[]types.Span:
		*to = vector.Reserve[types.Span](&w.out, w.result, vector.Spans, w.count)
	case *[]string:
		w.texts = vector.Resize(w.texts, w.count)
		*to = w.texts
	}
	if w.nulls != nil {
		clear(out)
	}
	return out
}

// finish takes the first argument, in whose bytes any text may lie.
func (w *writer[T]) finish(first *vector.Vector) *vector.Vector {
	switch {
	case w.texts != nil:
		defer clear(w.texts)
		return w.finishTexts(first)
	case w.numbers != nil && w.result == types.Numeric:
		return w.out.FinishNumbers(w.nulls)
	case w.numbers != nil:
		return w.finishDecimals()
	case w.result == types.Float32:
		reals := vector.Data[float64](w.out.Finish(w.nulls))
		for i, x := range reals {
			reals[i] = float64(float32(x))
		}
	}
	v := w.out.Finish(w.nulls)
	if w.nulls != nil && v.Encoding().IsInt() {
		return w.withinBounds(v)
	}
	return v
}

// withinBounds gives NULL rows a value that other rows have, so that they do not widen the bounds.
func (w *writer[T]) withinBounds(v *vector.Vector) *vector.Vector {
	ints, filler := vector.Data[int64](v), int64(0)
	if row := slices.Index(w.nulls, false); row >= 0 {
		filler = ints[row]
	}
	for row, null := range w.nulls {
		ints[row] += (filler - ints[row]) & -int64(vector.Count(null))
	}
	return w.out.Finish(w.nulls)
}

func (w *writer[T]) finishDecimals() *vector.Vector {
	if !slices.ContainsFunc(w.numbers, func(n types.Number) bool { return !n.Digits.IsInt64() }) {
		digits := vector.Reserve[int64](&w.digits, w.result, vector.Int64, w.count)
		for i, n := range w.numbers {
			digits[i] = n.Digits.Int64()
		}
		return w.digits.Finish(w.nulls)
	}
	digits := vector.Reserve[types.Int128](&w.digits, w.result, vector.Int128, w.count)
	for i, n := range w.numbers {
		digits[i] = n.Digits
	}
	return w.digits.Finish(w.nulls)
}

// finishTexts copies no bytes if every result is a part of the first argument.
func (w *writer[T]) finishTexts(first *vector.Vector) *vector.Vector {
	bytes := first.Bytes()
	if dictionary := first.Dictionary(); dictionary != nil {
		bytes = dictionary.Entries().Bytes()
	}
	extents := vector.Reserve[vector.Extent](&w.out, w.result, vector.Extents, w.count)
	base := uintptr(unsafe.Pointer(unsafe.SliceData(bytes)))
	for i, text := range w.texts {
		offset := uintptr(unsafe.Pointer(unsafe.StringData(text))) - base
		if text == "" {
			offset = 0
		} else if offset >= uintptr(len(bytes)) {
			return w.copyTexts()
		}
		extents[i] = vector.NewExtent(int(offset), len(text))
	}
	return w.out.FinishExtents(bytes, w.nulls)
}

func (w *writer[T]) copyTexts() *vector.Vector {
	w.copied.Start(w.result, w.count)
	for row, text := range w.texts {
		w.copied.Set(int32(row), append(w.copied.Bytes(), text...))
	}
	return w.copied.Finish(w.nulls)
}
