package types

func init() {
	kinds[KindTimestampTZ] = traits{
		name: "timestamp with time zone", aliases: []string{"timestamptz"},
		spellings: Spellings{"timestamptz", "timestamptz", "timestamp_ltz"},
		parse:     parseInstant,
		format:    appendTimestamp,
		casts:     []cast{{KindDate, Implicit, instantOf}, {KindTimestamp, Implicit, instantOf}},
	}
}

// NewTimestampTZ returns the instant that is micros after 1970-01-01 00:00:00 UTC. It prints in UTC.
func NewTimestampTZ(micros int64) Value { return Value{kind: KindTimestampTZ, lo: micros} }

// Localize returns an instant that prints as it does in the zone. It leaves any other value as it is.
func (z *Zone) Localize(v Value) Value {
	if v.kind == KindTimestampTZ {
		v.hi = int64(z.Offset(v.lo))
	}
	return v
}

// Offset returns the seconds east of Greenwich at which an instant prints.
func (v Value) Offset() int { return int(v.hi) }

func parseInstant(text string, t Type, zone *Zone) (Value, error) {
	m, err := parseMoment(text, t)
	if err != nil {
		return Null, err
	}
	if m.zone != nil {
		zone = m.zone
	}
	micros := zone.Instant(m.micros())
	if !timestampInRange(micros) {
		return Null, textOutOfRange(text, t)
	}
	return NewTimestampTZ(micros), nil
}

func instantOf(v Value, to Type, zone *Zone) (Value, error) {
	micros := zone.Instant(zone.clockReading(v))
	if !timestampInRange(micros) {
		return Null, OutOfRange(to)
	}
	return NewTimestampTZ(micros), nil
}

// appendOffset writes seconds east of Greenwich as +HH, with minutes and seconds where it has them.
func appendOffset(text []byte, seconds int) []byte {
	sign := byte('+')
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	text = AppendPadded(append(text, sign), int64(seconds/3600), 2)
	if seconds%3600 != 0 {
		text = AppendPadded(append(text, ':'), int64(seconds/60%60), 2)
	}
	if seconds%60 != 0 {
		text = AppendPadded(append(text, ':'), int64(seconds%60), 2)
	}
	return text
}
