package gms

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	hosttypes "github.com/dolthub/go-mysql-server/sql/types"
)

// key makes bytes that are equal wherever some equalities hold. The host's own hashes are not, for
// text of two lengths under a collation or for several columns of mixed types.
type key struct {
	encoders []encoder
	// nullsMatch is set for each part in which NULL equals NULL.
	nullsMatch []bool
}

func (k *key) add(encode encoder, nullsMatch bool) {
	k.encoders = append(k.encoders, encode)
	k.nullsMatch = append(k.nullsMatch, nullsMatch)
}

// of returns the key of a row, in buffer if that has room. It reports false for one that matches nothing.
func (k *key) of(ctx *sql.Context, parts []sql.Expression, row sql.Row, buffer []byte) (_ []byte, ok bool, err error) {
	buffer = buffer[:0]
	for i, part := range parts {
		v, err := part.Eval(ctx, row)
		if err != nil || v == nil && !k.nullsMatch[i] {
			return buffer, false, err
		}
		if v == nil {
			buffer = append(buffer, 0)
			continue
		}
		buffer, err = k.encoders[i](ctx, append(buffer, 1), v)
		if err != nil {
			return nil, false, err
		}
	}
	return buffer, true, nil
}

// keyNumbers numbers keys from 0, in the order in which they are added. The zero value is empty.
type keyNumbers struct {
	// Most keys are one number, and those are held without an allocation.
	words  map[uint64]int
	others map[string]int
}

func asWord(key []byte) (uint64, bool) {
	if len(key) != 9 || key[0] != 1 {
		return 0, false
	}
	return binary.LittleEndian.Uint64(key[1:]), true
}

func (n *keyNumbers) find(key []byte) (number int, ok bool) {
	if word, isWord := asWord(key); isWord {
		number, ok = n.words[word]
	} else {
		number, ok = n.others[string(key)]
	}
	return number, ok
}

func (n *keyNumbers) add(key []byte) (number int, isNew bool) {
	if number, ok := n.find(key); ok {
		return number, false
	}
	if n.words == nil {
		n.words, n.others = map[uint64]int{}, map[string]int{}
	}
	number = len(n.words) + len(n.others)
	if word, isWord := asWord(key); isWord {
		n.words[word] = number
	} else {
		n.others[string(key)] = number
	}
	return number, true
}

// encoder appends a value that is not NULL to a key.
type encoder func(ctx *sql.Context, key []byte, v any) ([]byte, error)

// encoderFor returns an encoder that gives equal bytes for any values of two expressions that the
// host finds equal, or nil if it knows none. Within an exact domain, other values get other bytes.
func encoderFor(ctx *sql.Context, left, right sql.Expression) encoder {
	a, b := left.Type(ctx), right.Type(ctx)
	both := func(is func(sql.Type) bool) bool { return is(a) && is(b) }
	_, extended := a.(sql.ExtendedType)
	switch {
	case extended:
		return nil
	case both(hosttypes.IsInteger):
		return encodeInteger
	case both(hosttypes.IsDecimal):
		return encodeDecimal
	case both(hosttypes.IsTime):
		return encodeInstant(hosttypes.GetCompareType(a, b))
	case both(hosttypes.IsTextOnly):
		return encodeText(collationOf(ctx, left, right))
	case both(hosttypes.IsText):
		return encodeText(sql.Collation_binary)
	case both(func(t sql.Type) bool { return isNumber(t) || hosttypes.IsTextOnly(t) }):
		return encodeFloat
	case a.Equals(b) && (hosttypes.IsEnum(a) || hosttypes.IsSet(a) || hosttypes.IsBit(a) || hosttypes.IsYear(a) || hosttypes.IsTimespan(a)):
		return encodeNumbered(a)
	}
	return nil
}

func isNumber(t sql.Type) bool {
	return hosttypes.IsInteger(t) || hosttypes.IsFloat(t) || hosttypes.IsDecimal(t)
}

// convert is t.Convert, which goes on with the part of a value that it could read, as comparisons do.
func convert(ctx *sql.Context, t sql.Type, v any) (any, error) {
	v, _, err := t.Convert(ctx, v)
	if sql.ErrTruncatedIncorrect.Is(err) {
		err = nil
	}
	return v, err
}

func encodeInteger(ctx *sql.Context, key []byte, v any) ([]byte, error) {
	n, ok := asInt(v)
	if _, isLarge := v.(uint64); !ok && !isLarge {
		converted, err := convert(ctx, hosttypes.Int64, v)
		if err != nil {
			return nil, err
		}
		n, _ = asInt(converted)
	}
	return binary.LittleEndian.AppendUint64(key, uint64(n)), nil
}

func encodeNumbered(t sql.Type) encoder {
	return func(ctx *sql.Context, key []byte, v any) ([]byte, error) {
		v, err := convert(ctx, t, v)
		if err != nil {
			return nil, err
		}
		if span, ok := v.(hosttypes.Timespan); ok {
			v = int64(span)
		}
		return encodeInteger(ctx, key, v)
	}
}

func encodeFloat(ctx *sql.Context, key []byte, v any) ([]byte, error) {
	v, err := convert(ctx, hosttypes.Float64, v)
	f, _ := v.(float64)
	if f == 0 {
		f = 0 // not -0
	}
	return binary.LittleEndian.AppendUint64(key, math.Float64bits(f)), err
}

func encodeDecimal(ctx *sql.Context, key []byte, v any) ([]byte, error) {
	decimal, ok := v.(*apd.Decimal)
	if !ok {
		converted, err := convert(ctx, hosttypes.InternalDecimalType, v)
		if err != nil {
			return nil, err
		}
		decimal = converted.(*apd.Decimal)
	}
	var reduced apd.Decimal
	reduced.Reduce(decimal)
	return reduced.Append(key, 'e'), nil
}

func encodeInstant(t sql.Type) encoder {
	return func(ctx *sql.Context, key []byte, v any) ([]byte, error) {
		v, err := convert(ctx, t, v)
		instant, _ := v.(time.Time)
		return binary.LittleEndian.AppendUint64(key, uint64(instant.UnixMicro())), err
	}
}

func encodeText(collation sql.CollationID) encoder {
	return func(ctx *sql.Context, key []byte, v any) ([]byte, error) {
		text, ok := v.(string)
		if !ok {
			converted, err := convert(ctx, hosttypes.LongBlob, v)
			if err != nil {
				return nil, err
			}
			bytes, _, err := sql.Unwrap[[]byte](ctx, converted)
			if err != nil {
				return nil, err
			}
			text = string(bytes)
		}
		text = sortKey(collation, text)
		return append(binary.AppendUvarint(key, uint64(len(text))), text...), nil
	}
}
