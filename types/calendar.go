package types

// Units of time.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	// DaysPerMonth is the length of a month where an interval needs one.
	DaysPerMonth = 30
)

// The range of dates, in days after 1970-01-01: from 4714-11-24 BC to 294246-12-31.
// Timestamps have the same range, so that every date converts to one.
const (
	MinDate = -2_440_588
	MaxDate = 106_751_981
)

// The Gregorian calendar repeats every 400 years. Counting from the first of March puts the leap
// day last, and starting many cycles back keeps every quotient's operands positive.
const (
	daysPerCycle = 146_097
	cyclesBack   = 15_000
	epochDay     = 719_468 + cyclesBack*daysPerCycle
)

// CivilFromDays returns the date that is days after 1970-01-01. Year 0 is 1 BC.
func CivilFromDays(days int32) (year, month, day int) {
	quarters := 4*uint64(int64(days)+epochDay) + 3
	century := quarters / daysPerCycle
	quarters = quarters%daysPerCycle | 3
	dayOfYear := quarters % 1461 / 4
	fromMarch := (5*dayOfYear + 2) / 153
	year = int(100*century+quarters/1461) - 400*cyclesBack
	month, day = int(fromMarch)+3, int(dayOfYear-(153*fromMarch+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysFromCivil is the inverse of CivilFromDays. It does not check its arguments; MakeDate does.
func DaysFromCivil(year, month, day int) int32 {
	if month < 3 {
		year, month = year-1, month+12
	}
	y := int64(year) + 400*cyclesBack
	return int32(365*y + y/4 - y/100 + y/400 + int64((153*(month-3)+2)/5+day-1) - epochDay)
}

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// MakeDate returns the days from 1970-01-01 to a date, and false if it does not exist or is out of range.
func MakeDate(year, month, day int) (int32, bool) {
	const beyondAnyDate = 1_000_000
	if year < -beyondAnyDate || year > beyondAnyDate || month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month) {
		return 0, false
	}
	days := DaysFromCivil(year, month, day)
	return days, days >= MinDate && days <= MaxDate
}

// SplitTimestamp returns a timestamp's date, and the microseconds since its midnight.
func SplitTimestamp(micros int64) (days int32, clock int64) {
	whole := micros / MicrosPerDay
	clock = micros - whole*MicrosPerDay
	return int32(whole + clock>>63), clock + MicrosPerDay&(clock>>63)
}

// AddSpan adds an interval to a timestamp: first its months, stopping at the end of a shorter
// month, then its days and its time. It reports false when the result is out of range.
func AddSpan(micros int64, span Span) (int64, bool) {
	// Within these bounds, a sum that overflows lands outside the range.
	const fewDays, fewMicros = 1 << 20, 1 << 60
	if span.Months == 0 && uint32(span.Days+fewDays) < 2*fewDays && uint64(span.Micros+fewMicros) < 2*fewMicros {
		sum := micros + int64(span.Days)*MicrosPerDay + span.Micros
		return sum, timestampInRange(sum)
	}
	days, clock := SplitTimestamp(micros)
	if span.Months != 0 {
		year, month, day := CivilFromDays(days)
		year, month = year+int(span.Months/12), month+int(span.Months%12)
		if month < 1 {
			year, month = year-1, month+12
		} else if month > 12 {
			year, month = year+1, month-12
		}
		var ok bool
		days, ok = MakeDate(year, month, min(day, DaysInMonth(year, month)))
		if !ok {
			return 0, false
		}
	}
	sum := Mul64(int64(days)+int64(span.Days), MicrosPerDay).Add(Int128From(clock)).Add(Int128From(span.Micros))
	return sum.Int64(), sum.IsInt64() && timestampInRange(sum.Int64())
}

func timestampInRange(micros int64) bool {
	return micros >= MinDate*MicrosPerDay && micros < (MaxDate+1)*MicrosPerDay
}

// ISOWeekDate returns a date's ISO year and week, and its day of that week from 1 for Monday.
func ISOWeekDate(days int32) (year, week, day int) {
	sinceMonday := (days%7 + 7 + 3) % 7
	// A week belongs to the year of its Thursday.
	thursday := days + 3 - sinceMonday
	year, _, _ = CivilFromDays(thursday)
	return year, int(thursday-DaysFromCivil(year, 1, 1))/7 + 1, int(sinceMonday) + 1
}

// YearPeriod numbers the periods of that many years, such as centuries, from 1 upwards and from -1 downwards.
func YearPeriod(year, length int) int {
	if year > 0 {
		return (year + length - 1) / length
	}
	return year/length - 1
}
