// Package cells writes the rows of vectors as text, for files and for the command's output.
package cells

import (
	"github.com/riffle/riffle/internal/jsontext"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Appender appends the text of a column's row.
type Appender func(text []byte, row int) ([]byte, error)

// Plain returns the appender of values as they are cast to text in a zone. It must not be given a NULL row.
func Plain(v *vector.Vector, zone *types.Zone) func(text []byte, row int) []byte {
	t, digits := v.Type(), new(vector.Buffer).AsDecimal(v)
	switch scale := int(digits.Type().Scale); {
	case t.IsExact() && digits.Encoding() == vector.Int64 && scale <= types.WordDigits:
		words := vector.Data[int64](digits)
		return func(text []byte, row int) []byte { return types.AppendDigits(text, words[row], scale) }
	case t.IsExact() && digits.Encoding().IsInt() && scale <= types.WordDigits:
		return func(text []byte, row int) []byte { return types.AppendDigits(text, digits.Int(row), scale) }
	case t.Opaque != nil || t == types.TimestampTZ:
		return func(text []byte, row int) []byte { return zone.Localize(t.Printable(v.Value(row))).Append(text) }
	}
	return func(text []byte, row int) []byte { return v.Value(row).Append(text) }
}

// Column returns the appender for all of v's rows, given the text of NULL and what makes that of the others.
// It writes each entry of a dictionary only once, if there are fewer of those than rows.
func Column(v *vector.Vector, null string, of func(*vector.Vector) Appender) Appender {
	var present Appender
	if _, hi := v.Bounds(); v.Dictionary() != nil && hi < int64(v.Len()) {
		present = byEntry(new(vector.Buffer).Ints(v), int(hi)+1, of(v.Dictionary().Entries()))
	} else {
		present = of(new(vector.Buffer).Decode(v))
	}
	nulls := v.Nulls()
	if nulls == nil {
		return present
	}
	return func(text []byte, row int) ([]byte, error) {
		if nulls[row] {
			return append(text, null...), nil
		}
		return present(text, row)
	}
}

func byEntry(codes []int64, entries int, entry Appender) Appender {
	var written []byte
	places := make([]struct{ start, end int }, entries)
	return func(text []byte, row int) (_ []byte, err error) {
		place := &places[codes[row]]
		if place.end == 0 {
			place.start = len(written)
			written, err = entry(written, int(codes[row]))
			place.end = len(written)
		}
		return append(text, written[place.start:place.end]...), err
	}
}

// Rows appends some rows. Around has what comes before each column, and then what comes after the last.
func Rows(text []byte, rows int, columns []Appender, around []string) (_ []byte, err error) {
	for row := range rows {
		for i, column := range columns {
			if before := around[i]; len(before) == 1 {
				text = append(text, before[0])
			} else {
				text = append(text, before...)
			}
			text, err = column(text, row)
			if err != nil {
				return nil, err
			}
		}
		text = append(text, around[len(columns)]...)
	}
	return text, nil
}

// JSON returns the appender of a column's values, as jsontext writes them.
func JSON(column *vector.Vector, zone *types.Zone) Appender {
	return Column(column, "null", func(v *vector.Vector) Appender {
		plain := Plain(v, zone)
		switch t := v.Type(); {
		case t == types.Text:
			return func(text []byte, row int) ([]byte, error) { return jsontext.AppendString(text, v.Text(row)), nil }
		case t.IsExact():
			return func(text []byte, row int) ([]byte, error) { return plain(text, row), nil }
		case t.HasDate():
			return func(text []byte, row int) ([]byte, error) { return append(plain(append(text, '"'), row), '"'), nil }
		}
		return func(text []byte, row int) ([]byte, error) {
			return jsontext.AppendValue(text, zone.Localize(v.Type().Printable(v.Value(row)))), nil
		}
	})
}

// ByteSet flags some bytes.
type ByteSet [256]uint8

// NewByteSet returns the set of a string's bytes.
func NewByteSet(bytes string) *ByteSet {
	var set ByteSet
	for i := range len(bytes) {
		set[bytes[i]] = 1
	}
	return &set
}

// Meets reports whether text has a byte of the set.
func (s *ByteSet) Meets(text string) bool {
	found := uint8(0)
	for ; len(text) >= 8; text = text[8:] {
		found |= s[text[0]] | s[text[1]] | s[text[2]] | s[text[3]] | (s[text[4]] | s[text[5]] | s[text[6]] | s[text[7]])
	}
	for i := range len(text) {
		found |= s[text[i]]
	}
	return found != 0
}
