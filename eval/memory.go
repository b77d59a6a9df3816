package eval

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/internal/blame"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// A scalar that makes text first spends the bytes that it will take. If a batch would spend more than
// vector.BatchBytes, it is computed again in shorter pieces. What cannot be cut is reserved from a Memory.

// Account is where the long strings of a run are counted.
type Account interface {
	// Grow fails if there is no room for more bytes, which stay counted.
	Grow(bytes int) error
	Release(bytes int)
}

// Memory counts the long strings that the scalars of one run make. It is safe for concurrent use.
type Memory struct {
	Account Account
	// constants has a func() (types.Value, error) for each long constant, so that workers share one copy.
	constants sync.Map
}

// longValue is the length from which a constant is counted, and is not computed while planning.
const longValue = 1 << 20

// constant returns a long value, which it computes only once.
func (m *Memory) constant(s *operators.Scalar, bytes int, compute func() (types.Value, error)) (types.Value, error) {
	once, _ := m.constants.LoadOrStore(s, sync.OnceValues(func() (types.Value, error) {
		if err := m.Account.Grow(bytes); err != nil {
			return types.Null, err
		}
		v, err := compute()
		m.Account.Release(max(bytes-len(v.Text()), 0))
		return v, err
	}))
	return once.(func() (types.Value, error))()
}

// errLong has a batch computed again in shorter pieces.
var errLong = errors.New("the batch's strings are too long")

// meter adds up the text that one batch takes. The scopes of a Program or a Filter share it.
type meter struct {
	memory *Memory
	// divisible is set while errLong will be caught.
	divisible       bool
	spent, reserved int
	// rows is the length of the next piece, or 0 for a whole batch.
	rows int
}

func (m *meter) spend(bytes int) error {
	m.spent += bytes
	switch {
	case m.spent <= vector.BatchBytes:
		return nil
	case m.divisible:
		return errLong
	case m.memory == nil:
		return nil
	}
	more := m.spent - m.reserved
	m.reserved = m.spent
	return m.memory.Account.Grow(more)
}

// settle ends a batch.
func (m *meter) settle() {
	if m.reserved > 0 {
		m.memory.Account.Release(m.reserved)
	}
	m.spent, m.reserved, m.divisible = 0, 0, false
}

// inPieces calls compute on a batch, or else on each of the pieces that are short enough.
func (m *meter) inPieces(batch, piece *vector.Batch, compute func(piece *vector.Batch, start int) error) error {
	defer m.settle()
	for start := 0; start < batch.Len(); {
		rows, part := min(cmp.Or(m.rows, vector.BatchRows), batch.Len()-start), batch
		if rows < batch.Len() {
			part = piece
			part.Cut(batch, start, start+rows)
		}
		m.settle()
		m.divisible = rows > 1
		switch err := compute(part, start); {
		case err == errLong: //nolint:errorlint // it is never wrapped
			m.rows = max(min(rows/2, rows*vector.BatchBytes/m.spent), 1)
			continue
		case err != nil:
			return err
		case m.rows > 0 && m.spent < vector.BatchBytes/4:
			m.rows = min(2*m.rows, vector.BatchRows)
		}
		start += rows
	}
	return nil
}

func makesText(s *operators.Scalar) bool { return s.Type.Storage() == types.AsBytes }

// length bounds the bytes of a scalar's own result, given its arguments. Few results are much longer than those together.
func length(s *operators.Scalar, args []types.Value) (bytes int) {
	if call, ok := s.Op.(*operators.Call); ok && call.Fn.Length != nil {
		if !call.Fn.CalledOnNull && slices.ContainsFunc(args, types.Value.IsNull) {
			return 0
		}
		defer blame.Rethrow("function", call.Fn.Name)
		return call.Fn.Length(args)
	}
	for i, arg := range args {
		if makesText(s.Args[i]) {
			bytes += len(arg.Text())
		}
	}
	return bytes
}

// errTooLong returns an error if a function's close bound on its result is past the limit on a value.
func errTooLong(s *operators.Scalar, bytes int) error {
	if call, ok := s.Op.(*operators.Call); ok && call.Fn.Length != nil && bytes > vector.MaxStringLength {
		return vector.TooLong()
	}
	return nil
}

// blanks stands for any text up to its length.
var blanks = strings.Repeat(" ", catalog.ShortLength)

// spendOn spends the bytes of a scalar's results. It goes by the greatest of each argument if that gives
// a short bound, and otherwise row by row. Values has room for a row.
func (sc *scope) spendOn(s *operators.Scalar, args []*vector.Vector, values []types.Value) error {
	if greatest(s, args, values) {
		if each := length(s, values); each <= catalog.ShortLength && each*sc.len() <= vector.BatchBytes/2 {
			return sc.meter.spend(each * sc.len())
		}
	}
	total := 0
	for row := range sc.len() {
		for i, arg := range args {
			values[i] = arg.Value(row)
		}
		bytes := length(s, values)
		if err := errTooLong(s, bytes); err != nil {
			return err
		}
		total += bytes
	}
	return sc.meter.spend(total)
}

// greatest fills values with arguments that are at least as long or as great as any row's, and reports whether it could.
func greatest(s *operators.Scalar, args []*vector.Vector, values []types.Value) bool {
	for i, arg := range args {
		switch {
		case isConstant(s.Args[i]):
			values[i] = arg.Value(0)
		case makesText(s.Args[i]):
			longest := arg.Longest()
			if longest > len(blanks) {
				return false
			}
			values[i] = types.NewText(blanks[:longest])
		case arg.Type().IsInteger():
			_, hi := arg.Bounds()
			values[i] = types.NewInt(hi)
		default:
			values[i] = types.NewText("")
		}
	}
	return true
}

// spendOnCopy spends the bytes of a copy of v.
func (m *meter) spendOnCopy(v *vector.Vector) error {
	bytes := v.Longest() * v.Len()
	if bytes > vector.BatchBytes/2 {
		bytes = new(vector.Buffer).Decode(v).Size()
	}
	return m.spend(bytes)
}
