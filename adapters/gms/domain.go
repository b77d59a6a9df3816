package gms

import (
	"encoding/binary"
	"math"
	"sync"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	hosttypes "github.com/dolthub/go-mysql-server/sql/types"

	"github.com/riffle/riffle/types"
)

// domain is how Riffle holds the values of one of the host's types. Domains compare with ==.
type domain struct {
	class class
	as    types.Type
	// collation is set for text.
	collation sql.CollationID
}

type class uint8

const (
	// Of an unread value, only whether it is NULL is known.
	unread class = iota
	// Floats and enums are held for estimates only.
	floats
	enums
	// In each class from here on, the host compares any two values of one domain as Riffle does.
	integers
	decimals
	instants
	texts
	binaries
)

// largestExact is the largest integer that the host compares rightly with one of the other signedness, as a float.
const largestExact = 1 << 53

// decimalDigits is the most that fit in 64 bits.
const decimalDigits = 18

func domainOf(t sql.Type) domain {
	_, extended := t.(sql.ExtendedType)
	_, variable := t.(sql.SystemVariableType)
	switch {
	case extended || variable:
	case hosttypes.IsInteger(t):
		return domain{class: integers, as: types.Int64}
	case hosttypes.IsFloat(t):
		return domain{class: floats, as: types.Float64}
	case hosttypes.IsEnum(t):
		return domain{class: enums, as: types.Int64}
	case hosttypes.IsTime(t):
		return domain{class: instants, as: types.Timestamp}
	case hosttypes.IsDecimal(t):
		// The host rounds to one operand's scale before it compares, so each scale is a domain.
		decimal := t.(sql.DecimalType)
		if decimal.Precision() <= decimalDigits {
			return domain{class: decimals, as: types.Decimal(decimalDigits, int(decimal.Scale()))}
		}
	case hosttypes.IsTextOnly(t):
		return textDomain(t.(sql.StringType).Collation())
	case hosttypes.IsText(t):
		return domain{class: binaries, as: types.Bytes}
	}
	return domain{class: unread, as: types.Bool}
}

func textDomain(collation sql.CollationID) domain {
	if collation == sql.Collation_utf8mb4_0900_bin {
		return domain{class: texts, as: types.Text, collation: collation}
	}
	if collation.Sorter() == nil {
		return domain{class: unread, as: types.Bool}
	}
	as, ok := collated.Load(collation)
	if !ok {
		key := func(text string) string { return sortKey(collation, text) }
		as, _ = collated.LoadOrStore(collation, types.Collation{Name: collation.Name(), Key: key}.Type())
	}
	return domain{class: texts, as: as.(types.Type), collation: collation}
}

// collated holds the one types.Type of each sql.CollationID.
var collated sync.Map

// sortKey returns bytes that are in the order of text under a collation.
func sortKey(collation sql.CollationID, text string) string {
	if collation == sql.Collation_binary || collation == sql.Collation_utf8mb4_0900_bin {
		return text
	}
	const signBit = 1 << 31
	weight, encoder := collation.Sorter(), collation.CharacterSet().Encoder()
	key := make([]byte, 0, 4*len(text))
	for text != "" {
		r, size := encoder.NextRune(text)
		key = binary.BigEndian.AppendUint32(key, uint32(weight(r))^signBit)
		text = text[max(size, 1):]
	}
	return string(key)
}

// exact reports whether Riffle may reason about comparisons in the domain.
func (d domain) exact() bool { return d.class >= integers }

// keyed reports whether a unique index is sure to tell values apart as = does.
func (d domain) keyed() bool { return d.exact() && (d.class != texts || d.as == types.Text) }

func asInt(v any) (int64, bool) {
	switch v := v.(type) {
	case int:
		return int64(v), true
	case int8:
		return int64(v), true
	case int16:
		return int64(v), true
	case int32:
		return int64(v), true
	case int64:
		return v, true
	case uint8:
		return int64(v), true
	case uint16:
		return int64(v), true
	case uint32:
		return int64(v), true
	case uint64:
		return int64(v), v <= math.MaxInt64
	}
	return 0, false
}

// valueOf returns a value of the host as Riffle holds it. One that it cannot hold gives NULL.
func (d domain) valueOf(v any) types.Value {
	if v != nil && d.class == unread {
		return types.NewBool(true)
	}
	switch v := v.(type) {
	case float32:
		return d.only(floats, types.NewFloat64(float64(v)))
	case float64:
		return d.only(floats, types.NewFloat64(v))
	case time.Time:
		return d.only(instants, types.NewTimestamp(v.UnixMicro()))
	case string:
		return d.only(texts, d.as.FromBytes(v))
	case []byte:
		return d.only(binaries, d.as.FromBytes(string(v)))
	case *apd.Decimal:
		scaled := *v
		scaled.Exponent += int32(d.as.Scale)
		digits, err := scaled.Int64()
		if err == nil {
			return d.only(decimals, d.as.FromInt(digits))
		}
	}
	if n, ok := asInt(v); ok && d.as == types.Int64 {
		return types.NewInt(n)
	}
	return types.Null
}

func (d domain) only(c class, v types.Value) types.Value {
	if d.class != c {
		return types.Null
	}
	return v
}

// widest returns the host's type that holds every value of the domain.
func (d domain) widest() sql.Type {
	switch d.class {
	case unread:
		return hosttypes.Boolean
	case floats:
		return hosttypes.Float64
	case decimals:
		return hosttypes.InternalDecimalType
	case instants:
		return hosttypes.DatetimeMaxPrecision
	case texts:
		return hosttypes.CreateLongText(d.collation)
	case binaries:
		return hosttypes.LongBlob
	}
	return hosttypes.Int64
}

// widened returns a value as the widest type holds it.
func (d domain) widened(v types.Value) any {
	if v.IsNull() {
		return nil
	}
	switch d.class {
	case unread:
		return v.Bool()
	case floats:
		return v.Float()
	case decimals:
		digits, scale := v.Decimal()
		return apd.New(digits.Int64(), -int32(scale))
	case instants:
		return time.UnixMicro(v.Int()).UTC()
	case texts:
		return v.Text()
	case binaries:
		return []byte(v.Text())
	}
	return v.Int()
}

func (d domain) literalOf(v types.Value) *expression.Literal {
	return expression.NewLiteral(d.widened(v), d.widest())
}

// hostValue returns the nearest value that a column of a type can hold, or nil, and whether that is the same value.
func (d domain) hostValue(ctx *sql.Context, v types.Value, t sql.Type) (nearest any, same bool) {
	nearest, inRange, err := t.Convert(ctx, d.widened(v))
	if err != nil || inRange != sql.InRange {
		return nil, false
	}
	return nearest, d.valueOf(nearest) == v
}

// constantOf returns the value that a literal stands for in comparisons with a column of the domain.
// The host is the judge: it must find the two equal, whichever comes first.
func (d domain) constantOf(ctx *sql.Context, literal *expression.Literal) (types.Value, bool) {
	from := literal.Type(ctx)
	numeric := d.class == integers || d.class == decimals
	if !hosttypes.IsTextOnly(from) && domainOf(from).class != d.class && (!numeric || !isNumber(from)) {
		return types.Null, false
	}
	converted, inRange, err := d.widest().Convert(ctx, literal.Value())
	if err != nil || inRange != sql.InRange {
		return types.Null, false
	}
	value := d.valueOf(converted)
	if value.IsNull() || d.class == integers && (value.Int() >= largestExact || value.Int() <= -largestExact) {
		return types.Null, false
	}
	same := d.literalOf(value)
	return value, holds(ctx, expression.NewEquals(same, literal)) && holds(ctx, expression.NewEquals(literal, same))
}

func holds(ctx *sql.Context, e sql.Expression) bool {
	result, err := e.Eval(ctx, nil)
	return err == nil && sql.IsTrue(result)
}
