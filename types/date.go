package types

func init() {
	kinds[KindDate] = traits{
		name: "date", spellings: everywhere("date"), parse: parseDate,
		format: func(text []byte, v Value) []byte { return appendEra(appendDate(text, int32(v.lo)), int32(v.lo)) },
		casts:  []cast{{KindTimestamp, Assignment, dateOf}, {KindTimestampTZ, Assignment, dateOf}},
	}
}

// NewDate returns the date that is days after 1970-01-01.
func NewDate(days int32) Value { return Value{kind: KindDate, lo: int64(days)} }

func parseDate(text string, t Type, _ *Zone) (Value, error) {
	m, err := parseMoment(text, t)
	return NewDate(m.days), err
}

func dateOf(v Value, to Type, zone *Zone) (Value, error) {
	days, _ := SplitTimestamp(zone.clockReading(v))
	if days < MinDate || days > MaxDate {
		return Null, OutOfRange(to)
	}
	return NewDate(days), nil
}

// firstDayAD is 0001-01-01.
const firstDayAD = -719_162

// appendDate writes a year of either era without a sign. The text must end with appendEra.
func appendDate(text []byte, days int32) []byte {
	year, month, day := CivilFromDays(days)
	text = AppendPadded(text, int64(max(year, 1-year)), 4)
	return append(text, '-', tens(month), ones(month), '-', tens(day), ones(day))
}

func appendEra(text []byte, days int32) []byte {
	if days < firstDayAD {
		return append(text, " BC"...)
	}
	return text
}

func tens(n int) byte { return '0' + uint8(n)/10 }
func ones(n int) byte { return '0' + uint8(n)%10 }
