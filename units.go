package riffle

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const kilobyte = 1 << 10

// units reads and writes amounts of one quantity. Larger units come first, and the one with no
// name applies to a bare number.
type units []struct {
	name string
	size int64
}

// sizeUnits are powers of 1,024 under either name, as in PostgreSQL.
func sizeUnits() units {
	return units{
		{"TB", 1 << 40}, {"TiB", 1 << 40}, {"GB", 1 << 30}, {"GiB", 1 << 30}, {"MB", 1 << 20}, {"MiB", 1 << 20},
		{"kB", kilobyte}, {"KiB", kilobyte}, {"B", 1}, {"", 1},
	}
}

func timeUnits() units {
	return units{
		{"d", int64(24 * time.Hour)}, {"h", int64(time.Hour)}, {"min", int64(time.Minute)}, {"m", int64(time.Minute)},
		{"s", int64(time.Second)}, {"ms", int64(time.Millisecond)}, {"", int64(time.Millisecond)}, {"us", int64(time.Microsecond)}, {"ns", 1},
	}
}

func (u units) parse(text string, into *int64) bool {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	for _, unit := range u {
		if strings.EqualFold(unit.name, text[len(number):]) {
			amount := math.Ceil(count * float64(unit.size))
			*into = int64(amount)
			return err == nil && amount >= 0 && amount < math.MaxInt64
		}
	}
	return false
}

func (u units) format(amount int64) string {
	for _, unit := range u {
		if amount != 0 && amount%unit.size == 0 {
			return strconv.FormatInt(amount/unit.size, 10) + unit.name
		}
	}
	return "0"
}
