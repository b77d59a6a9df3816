package types

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/apd/v3"
	"github.com/stretchr/testify/require"
)

func randomNumber(r *rand.Rand) Number {
	digits := make([]byte, 1+r.IntN([]int{4, 18, MaxPrecision}[r.IntN(3)]))
	alphabet := []string{"0123456789", "09", "05"}[r.IntN(3)]
	for i := range digits {
		digits[i] = alphabet[r.IntN(len(alphabet))]
	}
	n, _ := parseNumber(string(digits), 0)
	if r.IntN(2) == 0 {
		n = n.Neg()
	}
	n.Scale = r.Int32N([]int32{3, 20, 60}[r.IntN(3)])
	return n
}

// Each result must be the exact one, rounded at the result's own scale. Only a quotient, or a result of 38 digits, may be rounded.
func TestNumbersAgreeWithArbitraryPrecision(t *testing.T) {
	r, exact := rand.New(rand.NewPCG(1, 2)), apd.BaseContext.WithPrecision(400)
	exact.Rounding = apd.RoundHalfUp
	wide := func(n Number) *apd.Decimal {
		d, _, err := apd.NewFromString(n.scientific())
		require.NoError(t, err)
		return d
	}
	oracles := map[ArithOp]func(d, x, y *apd.Decimal) (apd.Condition, error){
		Add: exact.Add, Subtract: exact.Sub, Multiply: exact.Mul, Divide: exact.Quo, Modulo: exact.Rem,
	}
	for range 40_000 {
		a, b, op := randomNumber(r), randomNumber(r), []ArithOp{Add, Subtract, Multiply, Divide, Modulo}[r.IntN(5)]
		require.Equal(t, wide(a).Cmp(wide(b)), a.Cmp(b), "%s and %s", a, b)
		got, err := a.Arith(op, b)
		if b.Digits.Sign() == 0 && (op == Divide || op == Modulo) {
			require.Error(t, err)
			continue
		}
		require.NoError(t, err)
		want := new(apd.Decimal)
		_, err = oracles[op](want, wide(a), wide(b))
		require.NoError(t, err)
		if op == Divide || got.Digits.count() == MaxPrecision {
			_, err = exact.Quantize(want, want, -got.Scale)
			require.NoError(t, err)
		}
		require.Zero(t, want.Cmp(wide(got)), "%s %s %s is %s, not %s", a, op, b, want, got)
		if op == Divide && a.Digits.Sign() != 0 {
			require.GreaterOrEqual(t, got.Digits.count(), 16, "%s / %s", a, b)
		}
	}
}

// FuzzParse checks that whatever is read prints as text that reads back the same.
func FuzzParse(f *testing.F) {
	for seed := range strings.SplitSeq("1.23e-12|-0.50|2024-03-10 02:30 America/New_York|0044-03-15 12:00+05:30 BC|9:00 pm|24:00|P1Y2.5M|1-2 3 04:05:06 ago|"+
		`{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}|\x00ff|Jan 5, 2020`, "|") {
		f.Add(seed)
	}
	zone, err := LoadZone("Europe/Oslo")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		for _, of := range append(All(), Decimal(7, 2)) {
			if v, err := zone.Parse(text, of); err == nil {
				back, err := Parse(zone.Localize(v).String(), of)
				require.NoError(t, err, "%s as %s", text, of)
				require.Zero(t, Compare(v, back), "%s as %s", text, of)
			}
		}
	})
}
