package types

func init() {
	kinds[KindTime] = traits{
		name: "time", aliases: []string{"time", "time without time zone"}, spellings: Spellings{PostgreSQL: "time", DuckDB: "time"},
		parse:  parseTime,
		format: func(text []byte, v Value) []byte { return appendClock(text, uint64(v.lo)) },
		casts:  []cast{{KindTimestamp, Assignment, timeOf}, {KindTimestampTZ, Assignment, timeOf}, {KindInterval, Assignment, timeOf}},
	}
}

// NewTime returns the time of day that is micros after midnight.
func NewTime(micros int64) Value { return Value{kind: KindTime, lo: micros} }

func parseTime(text string, t Type, _ *Zone) (Value, error) {
	m, err := parseMoment(text, t)
	return NewTime(m.clock), err
}

func timeOf(v Value, _ Type, zone *Zone) (Value, error) {
	return NewTime(timeOfDay(zone.clockReading(v))), nil
}

func timeOfDay(micros int64) int64 {
	_, clock := SplitTimestamp(micros)
	return clock
}

func appendClock(text []byte, micros uint64) []byte {
	minute, second := int(micros/MicrosPerMinute%60), int(micros/MicrosPerSecond%60)
	text = AppendPadded(text, int64(micros/MicrosPerHour), 2)
	text = append(text, ':', tens(minute), ones(minute), ':', tens(second), ones(second))
	if fraction := micros % MicrosPerSecond; fraction != 0 {
		text = AppendPadded(append(text, '.'), int64(fraction), SecondDigits)
		for text[len(text)-1] == '0' {
			text = text[:len(text)-1]
		}
	}
	return text
}

// SecondDigits is how many digits of a second the time types keep.
const SecondDigits = 6

// RoundTime rounds a time, a timestamp or an interval to that many digits of a second, as a precision on its type does.
func RoundTime(v Value, digits int) (Value, error) {
	// PostgreSQL counts timestamps from 2000, and takes halves away from there.
	origin := Int128{}
	if v.Type().HasDate() {
		origin = Mul64(int64(DaysFromCivil(2000, 1, 1)), MicrosPerDay)
	}
	unit := Pow10(SecondDigits - digits)
	micros, _ := Int128From(v.lo).Sub(origin).roundedQuo(unit).Mul(unit)
	micros = micros.Add(origin)
	if !micros.IsInt64() || v.Type().HasDate() && !timestampInRange(micros.Int64()) {
		return Null, OutOfRange(v.Type())
	}
	v.lo = micros.Int64()
	return v, nil
}
