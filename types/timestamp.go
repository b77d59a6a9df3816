package types

func init() {
	kinds[KindTimestamp] = traits{
		name: "timestamp", aliases: []string{"timestamp", "timestamp without time zone"},
		spellings: Spellings{"timestamp", "timestamp", "timestamp_ntz"},
		parse:     parseTimestamp,
		format:    appendTimestamp,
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

func appendTimestamp(text []byte, v Value) []byte {
	days, clock := SplitTimestamp(v.lo + v.hi*MicrosPerSecond)
	text = appendClock(append(appendDate(text, days), ' '), uint64(clock))
	if v.kind == KindTimestampTZ {
		text = appendOffset(text, int(v.hi))
	}
	return appendEra(text, days)
}
