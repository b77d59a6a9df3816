package types

func init() {
	kinds[KindTimestamp] = traits{
		name: "timestamp", aliases: []string{"timestamp", "timestamp without time zone"},
		spellings: Spellings{"timestamp", "timestamp", "timestamp_ntz"},
		parse:     parseTimestamp,
		format:    func(v Value) string { return formatTimestamp(v.lo, nil) },
		casts:     []cast{{KindDate, Implicit, timestampOf}, {KindTimestampTZ, Assignment, timestampOf}},
	}
}

// NewTimestamp returns the time that is micros after 1970-01-01 00:00:00.
func NewTimestamp(micros int64) Value { return Value{kind: KindTimestamp, lo: micros} }

// parseTimestamp passes over any zone in the text, as PostgreSQL does.
func parseTimestamp(text string, t Type, _ *Zone) (Value, error) {
	m, err := parseMoment(text, t)
	if err == nil && !timestampInRange(m.micros()) {
		err = textOutOfRange(text, t)
	}
	return NewTimestamp(m.micros()), err
}

func timestampOf(v Value, to Type, zone *Zone) (Value, error) {
	if v.kind == KindDate && (v.lo < MinDate || v.lo > MaxDate) || !timestampInRange(zone.clockReading(v)) {
		return Null, OutOfRange(to)
	}
	return NewTimestamp(zone.clockReading(v)), nil
}

func formatTimestamp(micros int64, offset []byte) string {
	days, clock := SplitTimestamp(micros)
	text := append(appendDate(make([]byte, 0, 40), days), ' ')
	text = append(appendClock(text, uint64(clock)), offset...)
	return string(appendEra(text, days))
}
