package types

import (
	"sync/atomic"
	"time"
)

// Zone is a time zone: a fixed offset from UTC, or a place's history of clock changes. It never changes.
// A nil Zone is UTC.
type Zone struct {
	name string
	// location is nil for a zone that is always offset seconds east of Greenwich.
	location     *time.Location
	offset       int
	abbreviation string
	// changes is made when it is first needed.
	changes atomic.Pointer[clockChanges]
}

// UTC is the zone of a session that has set none.
var UTC = &Zone{name: "UTC", abbreviation: "UTC"}

// FixedZone returns the zone that is always that many seconds east of Greenwich.
func FixedZone(seconds int) *Zone {
	if seconds == 0 {
		return UTC
	}
	abbreviation := string(appendOffset(nil, seconds))
	return &Zone{name: "<" + abbreviation + ">" + string(appendOffset(nil, -seconds)), offset: seconds, abbreviation: abbreviation}
}

// String returns a name that LoadZone and PostgreSQL's AT TIME ZONE read as this zone.
func (z *Zone) String() string {
	if z == nil {
		return UTC.name
	}
	return z.name
}

// IsFixed reports whether the zone's clocks never change.
func (z *Zone) IsFixed() bool { return z == nil || z.location == nil }

// IsUTC reports whether the zone's clocks always read as UTC's do.
func (z *Zone) IsUTC() bool { return z == nil || z.location == nil && z.offset == 0 }

// Offset returns how many seconds the zone's clocks are ahead of UTC at an instant.
func (z *Zone) Offset(instant int64) int {
	switch {
	case z == nil:
		return 0
	case z.location == nil:
		return z.offset
	}
	return z.placeOffset(instant)
}

// Abbreviation returns what the zone's time is called at an instant, such as CEST.
func (z *Zone) Abbreviation(instant int64) string {
	name, _ := z.lookUp(instant)
	return name
}

func (z *Zone) lookUp(instant int64) (abbreviation string, offset int) {
	switch {
	case z == nil:
		return UTC.abbreviation, 0
	case z.location == nil:
		return z.abbreviation, z.offset
	}
	return time.UnixMicro(instant).In(z.location).Zone()
}

// Local returns what the zone's clocks read at an instant, as a timestamp's microseconds.
func (z *Zone) Local(instant int64) int64 { return instant + int64(z.Offset(instant))*MicrosPerSecond }

// Instant returns when the zone's clocks read a timestamp. As in PostgreSQL, a reading that they
// show twice is the later one, and one that they skip has the offset from before the change.
func (z *Zone) Instant(local int64) int64 {
	after := z.Offset(local + MicrosPerDay)
	if instant := local - int64(after)*MicrosPerSecond; z.Offset(instant) == after {
		return instant
	}
	return local - int64(z.Offset(local-MicrosPerDay))*MicrosPerSecond
}

// clockReading returns a date, a timestamp or an instant as a timestamp's microseconds in the zone,
// and the microseconds of any other time.
func (z *Zone) clockReading(v Value) int64 {
	switch v.kind {
	case KindDate:
		return v.lo * MicrosPerDay
	case KindTimestampTZ:
		return z.Local(v.lo)
	}
	return v.lo
}

// addSpan is AddSpan for an instant. Months and then days move the zone's clock, and the rest is elapsed time.
func (z *Zone) addSpan(instant int64, span Span) (int64, bool) {
	if z.IsUTC() {
		return AddSpan(instant, span)
	}
	for _, step := range [...]Span{{Months: span.Months}, {Days: span.Days}} {
		if step == (Span{}) {
			continue
		}
		local, ok := AddSpan(z.Local(instant), step)
		if !ok {
			return 0, false
		}
		instant = z.Instant(local)
	}
	return AddSpan(instant, Span{Micros: span.Micros})
}
