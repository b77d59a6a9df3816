package dbgen

import (
	"math"

	"github.com/riffle/riffle/vector"
)

// Under a Skew, orders go to customers and lines to parts by Zipf's law, with key 1 the most popular.
// The columns that queries filter on then follow popularity, so a filter's share of a table says
// little about its share of a join.

// popular turns keys that are uniform from 1 to n into skewed ones.
func (g *Generator) popular(keys []int32, n int64) []int32 {
	if g.Skew == 0 {
		return keys
	}
	whole := g.mass(float64(n + 1))
	for row, key := range keys {
		keys[row] = int32(min(g.keyAt(whole*(float64(key)-0.5)/float64(n)), float64(n)))
	}
	return keys
}

// mass is the integral of x^-Skew from 1 to a key.
func (g *Generator) mass(key float64) float64 {
	if g.Skew == 1 {
		return math.Log(key)
	}
	return (math.Pow(key, 1-g.Skew) - 1) / (1 - g.Skew)
}

// keyAt is the inverse of mass.
func (g *Generator) keyAt(mass float64) float64 {
	if g.Skew == 1 {
		return math.Exp(mass)
	}
	return math.Pow(1+mass*(1-g.Skew), 1/(1-g.Skew))
}

// correlatedPercent leaves the other rows as they were, so that every value of a column stays in use.
const correlatedPercent = 95

// correlated is uniform, unless there is a Skew. Most rows then get the value that lies as far from lo
// towards hi as their key does in the mass of the n keys. Keys is called only then.
func (c chunk) correlated(seed stream, lo, hi int64, keys func() []int32, n int64) []int32 {
	values := c.uniform(seed, lo, hi)
	if c.Skew == 0 {
		return values
	}
	const otherSeed = 7919
	coins, whole := c.uniform(seed.times(otherSeed), 0, 99), c.mass(float64(n+1))
	for row, key := range keys() {
		if coins[row] < correlatedPercent {
			values[row] = int32(lo + int64(float64(hi-lo+1)*c.mass(float64(key))/whole))
		}
	}
	return values
}

// byOwnKey is correlated for a table of n rows, whose own keys are the skewed ones.
func (c chunk) byOwnKey(seed stream, lo, hi, n int64) []int32 {
	return c.correlated(seed, lo, hi, func() []int32 { return derive(c, func(key, _ int64) int32 { return int32(key) }) }, n)
}

func (c chunk) pickByOwnKey(seed stream, words []string, n int64) *vector.Vector {
	return coded(words, c.byOwnKey(seed, 0, int64(len(words))-1, n))
}

// byPart is correlated for a column of lineitem.
func (l lines) byPart(seed stream, lo, hi int64) []int32 {
	return l.correlated(seed, lo, hi, func() []int32 { return l.parts }, l.Parts)
}
