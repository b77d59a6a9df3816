package builtin

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// moving computes an aggregate for each frame, in constant amortized time. A frame is a front, with a state for
// each of its suffixes, and then a back with one running state. When the front runs out, the back becomes the front.
// The zero state is empty. Visit sees no empty frame, and may report false to give up.
func moving[S any](f catalog.Frames, ofRow func(row int32) S, absorb func(into, later *S), visit func(frame int, state *S) bool) (done bool, err error) {
	var front []S
	var back, whole, one, empty S
	var first, middle, end int32
	for i, start := range f.Starts {
		if i%vector.BatchRows == 0 && f.Check() != nil {
			return false, f.Check()
		}
		if start > middle {
			end = max(end, start)
			front, back, first, middle = vector.Resize(front, int(end-start)), empty, start, end
			for k := len(front) - 1; k >= 0; k-- {
				front[k] = ofRow(start + int32(k))
				if k+1 < len(front) {
					absorb(&front[k], &front[k+1])
				}
			}
		}
		for ; end < f.Ends[i]; end++ {
			one = ofRow(end)
			absorb(&back, &one)
		}
		whole = back
		if start < middle {
			whole = front[start-first]
			absorb(&whole, &back)
		}
		if start < end && !visit(i, &whole) {
			return false, nil
		}
	}
	return true, nil
}

// emptyFrames flags those with no rows, or returns nil if there are none.
func emptyFrames(f catalog.Frames) (flags []bool) {
	for i, start := range f.Starts {
		if start == f.Ends[i] {
			flags = vector.Extend(flags, len(f.Starts))
			flags[i] = true
		}
	}
	return flags
}

// movingFloats is moving for a result in double precision. It gives up on an error, which the row form then words.
func movingFloats[S any](f catalog.Frames, ofRow func(row int32) S, absorb func(into, later *S), result func(*S) (types.Value, error)) (*vector.Vector, error) {
	results, nulls := make([]float64, len(f.Starts)), emptyFrames(f)
	done, err := moving(f, ofRow, absorb, func(frame int, state *S) bool {
		v, err := result(state)
		results[frame] = v.Float()
		if v.IsNull() {
			nulls = vector.Extend(nulls, len(results))
			nulls[frame] = true
		}
		return err == nil
	})
	if !done {
		return nil, err
	}
	return vector.FromFloats(f.Result, results, nulls), nil
}

// movingSums adds doubles, and with mean set divides by their number. It leaves a total that is not finite to the row form.
func movingSums(mean bool) func(catalog.Frames) (*vector.Vector, error) {
	type total struct{ sum, rows float64 }
	return func(f catalog.Frames) (*vector.Vector, error) {
		if f.Result != types.Float64 || f.Args[0].Encoding() != vector.Float64 {
			return nil, nil //nolint:nilnil // no kernel is no error
		}
		values := vector.Data[float64](f.Args[0])
		return movingFloats(f, func(row int32) total { return total{values[row], 1} }, func(into, later *total) {
			if into.rows == 0 {
				*into = *later
			} else if later.rows > 0 {
				*into = total{into.sum + later.sum, into.rows + later.rows}
			}
		}, func(t *total) (types.Value, error) {
			x := t.sum
			if mean {
				x /= t.rows
			}
			return types.NewFloat64(x), unless(isFinite(x) && (x != 0 || t.sum == 0), types.Float64)
		})
	}
}

func frameSizes(f catalog.Frames) (*vector.Vector, error) {
	sizes := make([]int32, len(f.Starts))
	for i, start := range f.Starts {
		sizes[i] = f.Ends[i] - start
	}
	return vector.FromInts(f.Result, sizes, nil), nil
}

func firstOfFrames(f catalog.Frames) (*vector.Vector, error) {
	v := f.Args[0]
	if v.Len() == 0 {
		return vector.Repeat(f.Result, types.Null, len(f.Starts)), nil
	}
	rows := make([]int32, len(f.Starts))
	for i, start := range f.Starts {
		rows[i] = min(start, int32(v.Len()-1))
	}
	return new(vector.Buffer).Relabel(v.Gather(rows), f.Result, emptyFrames(f)), nil
}
