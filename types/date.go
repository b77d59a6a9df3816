package types

func init() {
	kinds[KindDate] = traits{
		name: "date", spellings: everywhere("date"), parse: parseDate,
		format: func(v Value) string {
			return string(appendEra(appendDate(make([]byte, 0, 16), int32(v.lo)), int32(v.lo)))
		},
		casts: []cast{{KindTimestamp, Assignment, dateOf}, {KindTimestampTZ, Assignment, dateOf}},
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
	text = appendPadded(text, int64(max(year, 1-year)), 4)
	text = appendPadded(append(text, '-'), int64(month), 2)
	return appendPadded(append(text, '-'), int64(day), 2)
}

func appendEra(text []byte, days int32) []byte {
	if days < firstDayAD {
		return append(text, " BC"...)
	}
	return text
}
