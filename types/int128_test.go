package types

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func toBig(a Int128) *big.Int {
	v := new(big.Int).Lsh(big.NewInt(a.Hi), 64)
	return v.Add(v, new(big.Int).SetUint64(a.Lo))
}

// randomInt128 draws a number of any length up to 126 bits.
func randomInt128(r *rand.Rand) Int128 {
	a := Int128{Lo: r.Uint64() >> r.IntN(64)}
	if r.IntN(2) == 0 {
		a = Int128{Lo: r.Uint64(), Hi: r.Int64() >> (1 + r.IntN(63))}
	}
	if r.IntN(2) == 0 {
		return a.Neg()
	}
	return a
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		a, b := randomInt128(r), randomInt128(r)
		x, y := toBig(a), toBig(b)
		require.Equal(t, x.String(), a.String())
		require.Equal(t, x.Cmp(y), a.Cmp(b))
		require.Equal(t, new(big.Int).Add(x, y).String(), a.Add(b).String())
		require.Equal(t, new(big.Int).Sub(x, y).String(), a.Sub(b).String())

		want := new(big.Int).Mul(x, y)
		product, ok := a.Mul(b)
		require.Equal(t, want.BitLen() < 128, ok)
		if ok {
			require.Equal(t, want.String(), product.String())
		}
		if y.Sign() != 0 {
			wantQuotient, wantRemainder := new(big.Int).QuoRem(x, y, new(big.Int))
			quotient, remainder := a.QuoRem(b)
			require.Equal(t, wantQuotient.String(), quotient.String())
			require.Equal(t, wantRemainder.String(), remainder.String())
		}
		scale := r.IntN(MaxPrecision + 1)
		nearest, _ := new(big.Rat).SetFrac(x, toBig(Pow10(scale))).Float64()
		require.Equal(t, nearest, Number{a, int32(scale)}.Float64())
	}
}
