package types

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestListedClockChangesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"Europe/Oslo", "America/Sao_Paulo", "Australia/Lord_Howe", "Africa/Casablanca", "Asia/Tokyo", "Europe/Dublin"} {
		zone, err := LoadZone(name)
		require.NoError(t, err)
		for range 20_000 {
			// Changes fall on half hours, so these are at one or just before.
			instant := (random.Int64N(400*365*48)-100*365*48)*30*MicrosPerMinute - random.Int64N(2)
			_, want := zone.lookUp(instant)
			require.Equal(t, want, zone.Offset(instant), "%s at %d", name, instant)
		}
	}
}

func TestLeadingDigitsAreThoseThatAFloatPrints(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 200_000 {
		f := (random.Float64() - 0.5) * math.Pow10(random.IntN(30)-12)
		if i%2 == 0 {
			f = math.Nextafter(float64(random.Int64N(2001)-1000)/8*math.Pow10(random.IntN(22)-8), float64(i%3-1)*1e30)
		}
		for _, digits := range []int{float32Digits, float64Digits} {
			want, _ := parseNumber(strconv.FormatFloat(f, 'e', digits-1, 64), MaxNumericScale)
			require.Equal(t, want.Trim(), leadingDigits(f, digits).Trim(), "%g", f)
		}
	}
}

func TestRoundedQuotients(t *testing.T) {
	for x := int64(-25); x <= 25; x++ {
		for mode, round := range map[Rounding]func(float64) float64{Floor: math.Floor, Ceiling: math.Ceil, TowardZero: math.Trunc, HalfAwayFromZero: math.Round} {
			assert.Equal(t, int64(round(float64(x)/10)), RoundedQuotient(x, 10, mode), "%d, mode %d", x, mode)
		}
	}
}

// A word for the era sends a text to the general parser, and changes nothing.
func FuzzISOAgreesWithTheGeneralParser(f *testing.F) {
	for _, text := range []string{"2024-02-29", "2023-02-29", "0000-01-01", "2024-01-05T23:59:59.5Z", "2024-01-05 00:00:00.1234567", "12:30:00.25", "2024-01-05 01:02:03.+00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range []Type{Date, Time, TimestampTZ} {
			if quick, ok := parseISO(text, typ); ok {
				general, err := parseMoment(text+" AD", typ)
				require.NoError(t, err)
				assert.Equal(t, []int64{general.micros(), int64(general.zone.Offset(0))}, []int64{quick.micros(), int64(quick.zone.Offset(0))})
			}
		}
	})
}

func TestDigitsAreWrittenAsStrconvWritesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		n := int64(random.Uint64()) >> random.IntN(64)
		if i < 3 {
			n = []int64{0, math.MinInt64, math.MaxInt64}[i]
		}
		scale, width := random.IntN(WordDigits+1), random.IntN(25)
		require.Equal(t, "x"+new(big.Rat).SetFrac(big.NewInt(n), big.NewInt(Pow10(scale).Int64())).FloatString(scale), string(AppendDigits([]byte("x"), n, scale)))
		require.Equal(t, fmt.Sprintf("%0*d", width, n&math.MaxInt64), string(AppendPadded(nil, n&math.MaxInt64, width)))
	}
}

func TestPrintedIntervalsReadAsAnyOthers(t *testing.T) {
	for _, text := range []string{"3 days", "1 day 02:03:04.5", "02:03:04", "2 days 24:00:00", "2 dayss", "2 days ", "1 day 00:00:00.1234567", "1 day 01:02:03.", "12 days 1 hour"} {
		quick, quickErr := ParseInterval(text, "", "")
		slow, slowErr := ParseInterval("@ "+text, "", "")
		require.Equal(t, slowErr == nil, quickErr == nil, text)
		require.Equal(t, slow, quick, text)
	}
}
