package types

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// abbreviations gives the minutes east of Greenwich that PostgreSQL takes the common ones to mean.
var abbreviations = map[string]int{
	"UTC": 0, "UT": 0, "UCT": 0, "GMT": 0, "Z": 0, "ZULU": 0, "WET": 0,
	"BST": 60, "CET": 60, "MET": 60, "WAT": 60, "CEST": 120, "MEST": 120, "EET": 120, "SAST": 120, "IST": 120,
	"EEST": 180, "EAT": 180, "IDT": 180, "PKT": 300, "HKT": 480, "AWST": 480, "JST": 540, "KST": 540,
	"ACST": 570, "AEST": 600, "ACDT": 630, "AEDT": 660, "NZST": 720, "NZDT": 780,
	"NDT": -150, "ADT": -180, "BRT": -180, "NST": -210, "AST": -240, "EDT": -240, "EST": -300, "CDT": -300,
	"CST": -360, "MDT": -360, "MST": -420, "PDT": -420, "PST": -480, "AKDT": -480, "AKST": -540, "HST": -600,
}

// seasonalZones are the places that some abbreviations also name, with summer time, as a session's zone.
var seasonalZones = map[string]string{"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}

// posixZone matches a name and its hours west of Greenwich.
var posixZone = regexp.MustCompile(`^(?:([A-Za-z]*)|<([^<>']*)>)([+-]?)(\d{1,3})(?::([0-5]?\d))?(?::([0-5]?\d))?$`)

// places remembers the zones that were read from the time zone database, by their names as they are and in lower case.
var places sync.Map

// LoadZone returns the zone that AT TIME ZONE means by a name: an abbreviation such as PST, a place
// such as Europe/Oslo, or an offset such as UTC+3, which as in POSIX counts westwards.
func LoadZone(name string) (*Zone, error) {
	if zone, ok := places.Load(name); ok {
		return zone.(*Zone), nil
	}
	upper := strings.ToUpper(name)
	if upper == UTC.name {
		return UTC, nil
	}
	if minutes, ok := abbreviations[upper]; ok {
		return &Zone{name: upper, offset: 60 * minutes, abbreviation: upper}, nil
	}
	if zone, ok := places.Load(strings.ToLower(name)); ok {
		return zone.(*Zone), nil
	}
	if zone := offsetZone(name); zone != nil {
		return zone, nil
	}
	if zone := placeZone(name); zone != nil {
		places.Store(strings.ToLower(zone.name), zone)
		places.Store(zone.name, zone)
		return zone, nil
	}
	err := Errorf(InvalidParameter, "time zone %q not recognized", name)
	err.Hint = "name a place, such as 'Europe/Oslo'"
	return nil, err
}

// SessionZone returns the zone that SET timezone means by a value. It is LoadZone's, but a plain
// number is hours east of Greenwich, and a name such as CET has summer time.
func SessionZone(setting string) (*Zone, error) {
	const mostHours = 24
	if hours, err := strconv.ParseFloat(setting, 64); err == nil && math.Abs(hours) < mostHours {
		return FixedZone(int(hours * 3600)), nil
	}
	if place, ok := seasonalZones[strings.ToUpper(setting)]; ok {
		return LoadZone(place)
	}
	return LoadZone(setting)
}

func offsetZone(name string) *Zone {
	const mostHours = 24
	parts := posixZone.FindStringSubmatch(strings.ToUpper(name))
	if parts == nil {
		return nil
	}
	west := 0
	for _, part := range parts[4:] {
		n, _ := strconv.Atoi(part) // an absent part is 0
		west = 60*west + n
	}
	if west > mostHours*3600 {
		return nil
	}
	if parts[3] == "-" {
		west = -west
	}
	return &Zone{name: parts[0], offset: -west, abbreviation: parts[1] + parts[2]}
}

// placeZone finds a place in any case, by trying the ways in which the database's names are written.
func placeZone(name string) *Zone {
	if name == "" || strings.EqualFold(name, "local") || strings.EqualFold(name, "localtime") || strings.HasPrefix(name, "right/") {
		return nil // these mean something else to package time
	}
	for _, spelling := range [...]string{name, capitalize(name), strings.ToUpper(name)} {
		if location, err := time.LoadLocation(spelling); err == nil {
			return &Zone{name: strings.Clone(spelling), location: location}
		}
	}
	return nil
}

// capitalize starts each word of a place with a capital, and writes the few that are initials as such.
func capitalize(name string) string {
	letters := []byte(strings.ToLower(name))
	for i, c := range letters {
		if c >= 'a' && c <= 'z' && (i == 0 || strings.IndexByte("/_-", letters[i-1]) >= 0) {
			letters[i] -= 'a' - 'A'
		}
	}
	return strings.NewReplacer("Us/", "US/", "/Utc", "/UTC", "/Gmt", "/GMT", "_Of_", "_of_", "_Es_", "_es_", "-Au-", "-au-").Replace(string(letters))
}
