package redraw

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
)

// family is constants that are redrawn together: those of one domain, and of any that has an equal constant.
type family []constant

func families(constants []constant) (all []family) {
	for _, c := range constants {
		joined := family{}
		all = slices.DeleteFunc(all, func(other family) bool {
			related := slices.ContainsFunc(other, c.isRelated)
			if related {
				joined = append(joined, other...)
			}
			return related
		})
		all = append(all, append(joined, c))
	}
	return all
}

func (c constant) isRelated(other constant) bool {
	if c.domain.kind != other.domain.kind || (c.test == pattern) != (other.test == pattern) {
		return false
	}
	if x, ok := c.number(); ok {
		y, _ := other.number()
		return c.domain == other.domain || x.Cmp(y) == 0
	}
	return c.domain == other.domain || c.text == other.text
}

// drawer draws new values for the constants of one query.
type drawer struct {
	random *rand.Rand
	pools  map[domain]*pool
}

// draw returns a new value for each constant of a family, or nil if it finds none.
func (d *drawer) draw(f family) []string {
	if f[0].domain.kind != textual {
		values := d.shift(f)
		if values != nil || slices.ContainsFunc(f, func(c constant) bool { return c.test == bound }) {
			return values
		}
	}
	return d.substitute(f)
}

const mostDraws = 40

// shift moves all the constants by one amount, which keeps ranges' widths, and a year next to the one before.
func (d *drawer) shift(f family) []string {
	for range mostDraws {
		anchor := f[d.random.IntN(len(f))]
		from, _ := anchor.number()
		by, ok := numberOf(d.pick(anchor), anchor.domain.kind)
		if !ok {
			continue
		}
		by.Sub(by, from)
		// A whole bound stays whole, and so keeps its type.
		if anchor.test == bound && from.IsInt() {
			by.SetInt(new(big.Int).Quo(by.Num(), by.Denom()))
		}
		if by.Sign() == 0 || slices.ContainsFunc(f, func(c constant) bool { return !d.allows(c, by) }) {
			continue
		}
		values := make([]string, len(f))
		for i, c := range f {
			values[i] = c.shifted(by)
		}
		return values
	}
	return nil
}

// allows reports whether a constant that is among its domain's values, or between them, still is when shifted.
func (d *drawer) allows(c constant, by *big.Rat) bool {
	p := d.pools[c.domain]
	fits := func(n *big.Rat) bool {
		at, found := slices.BinarySearchFunc(p.values, n, func(value string, n *big.Rat) int {
			if number, ok := numberOf(value, c.domain.kind); ok {
				return number.Cmp(n)
			}
			return 1 // NaN sorts last
		})
		return found || (c.test == bound || !p.complete) && at > 0 && at < len(p.values)
	}
	before, _ := c.number()
	return !fits(before) || fits(new(big.Rat).Add(before, by))
}

// pick returns one of the values of a constant's domain, or its own if there is none.
func (d *drawer) pick(c constant) string {
	values := d.pools[c.domain].values
	if len(values) == 0 {
		return c.text
	}
	return values[d.random.IntN(len(values))]
}

// substitute gives equal constants one new value, and others different ones. Bounds keep their order.
func (d *drawer) substitute(f family) []string {
	var olds, news []string
	for _, c := range f {
		if slices.Contains(olds, c.text) {
			continue
		}
		value := c.text
		for range mostDraws {
			drawn := d.pick(c)
			if c.test == pattern {
				drawn = d.likePattern(c.text, drawn)
			}
			if drawn != c.text && !slices.Contains(news, drawn) {
				value = drawn
				break
			}
		}
		if slices.Contains(news, value) {
			return nil
		}
		olds, news = append(olds, c.text), append(news, value)
	}
	if slices.ContainsFunc(f, func(c constant) bool { return c.test == bound }) {
		slices.Sort(olds)
		slices.Sort(news)
	}
	if slices.Equal(olds, news) {
		return nil
	}
	values := make([]string, len(f))
	for i, c := range f {
		values[i] = news[slices.Index(olds, c.text)]
	}
	return values
}

// likePattern returns a pattern of the same shape that a value matches, or else the old one.
func (d *drawer) likePattern(old, value string) string {
	if strings.ContainsAny(old, `_\`) || strings.ContainsAny(value, `%_\`) {
		return old
	}
	pieces, rest := strings.Split(old, "%"), []rune(value)
	if len(pieces) == 1 {
		return value
	}
	needed := len([]rune(old)) - (len(pieces) - 1)
	if needed > len(rest) {
		return old
	}
	for i, piece := range pieces {
		length, skipped := len([]rune(piece)), len(rest)-needed
		switch {
		case i == 0:
			skipped = 0
		case i < len(pieces)-1:
			skipped = d.random.IntN(skipped + 1)
		}
		pieces[i] = string(rest[skipped : skipped+length])
		rest, needed = rest[skipped+length:], needed-length
	}
	return strings.Join(pieces, "%")
}
