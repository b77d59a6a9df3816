package tpch

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/riffle/riffle/tpch/internal/dbgen"
)

// parameters maps the names in a query's template to their text.
type parameters map[string]string

func validationParameters(number int) parameters {
	return [Queries + 1]parameters{
		1:  {"delta": "90"},
		2:  {"size": "15", "type": "BRASS", "region": "EUROPE"},
		3:  {"segment": "BUILDING", "date": "1995-03-15"},
		4:  {"date": "1993-07-01"},
		5:  {"region": "ASIA", "date": "1994-01-01"},
		6:  {"date": "1994-01-01", "discount": "0.06", "quantity": "24"},
		7:  {"nation1": "FRANCE", "nation2": "GERMANY"},
		8:  {"nation": "BRAZIL", "region": "AMERICA", "type": "ECONOMY ANODIZED STEEL"},
		9:  {"color": "green"},
		10: {"date": "1993-10-01"},
		11: {"nation": "GERMANY"},
		12: {"shipmode1": "MAIL", "shipmode2": "SHIP", "date": "1994-01-01"},
		13: {"word1": "special", "word2": "requests"},
		14: {"date": "1995-09-01"},
		15: {"date": "1996-01-01"},
		16: {"brand": "Brand#45", "type": "MEDIUM POLISHED", "sizes": "49, 14, 23, 45, 19, 3, 36, 9"},
		17: {"brand": "Brand#23", "container": "MED BOX"},
		18: {"quantity": "300"},
		19: {
			"brand1": "Brand#12", "brand2": "Brand#23", "brand3": "Brand#34",
			"quantity1": "1", "quantity2": "10", "quantity3": "20",
		},
		20: {"color": "forest", "date": "1994-01-01", "nation": "CANADA"},
		21: {"nation": "SAUDI ARABIA"},
		22: {"codes": "'13', '31', '23', '29', '30', '18', '17'"},
	}[number]
}

// draw makes random parameters. Each query has its own stream, so it does not depend on the others.
type draw struct{ *rand.Rand }

func newDraw(number int, seed uint64) draw {
	return draw{rand.New(rand.NewPCG(seed, uint64(number)))}
}

func (d draw) parameters(number int) parameters {
	// The two nations of Q7 differ, as do the two modes of Q12.
	nations, modes := d.Perm(len(dbgen.Nations)), d.Perm(len(dbgen.Modes))
	nation := dbgen.Nations[nations[0]]
	return [Queries + 1]parameters{
		1:  {"delta": d.between(60, 120)},
		2:  {"size": d.between(1, 50), "type": d.pick(dbgen.Metals), "region": d.pick(dbgen.Regions)},
		3:  {"segment": d.pick(dbgen.Segments), "date": fmt.Sprintf("1995-03-%02d", 1+d.IntN(31))},
		4:  {"date": d.month(1993, time.January, 58)},
		5:  {"region": d.pick(dbgen.Regions), "date": d.year()},
		6:  {"date": d.year(), "discount": "0.0" + d.between(2, 9), "quantity": d.between(24, 25)},
		7:  {"nation1": nation, "nation2": dbgen.Nations[nations[1]]},
		8:  {"nation": nation, "region": dbgen.Regions[dbgen.NationRegions[nations[0]]], "type": d.pick(dbgen.PartTypes)},
		9:  {"color": d.pick(dbgen.Colors)},
		10: {"date": d.month(1993, time.February, 24)},
		11: {"nation": nation},
		12: {"shipmode1": dbgen.Modes[modes[0]], "shipmode2": dbgen.Modes[modes[1]], "date": d.year()},
		13: {
			"word1": d.pick([]string{"special", "pending", "unusual", "express"}),
			"word2": d.pick([]string{"packages", "requests", "accounts", "deposits"}),
		},
		14: {"date": d.month(1993, time.January, 60)},
		15: {"date": d.month(1993, time.January, 58)},
		16: {
			"brand": d.pick(dbgen.Brands), "type": d.pick(dbgen.Grades) + " " + d.pick(dbgen.Finishes),
			"sizes": d.distinct(8, 1, 50, "%d"),
		},
		17: {"brand": d.pick(dbgen.Brands), "container": d.pick(dbgen.Containers)},
		18: {"quantity": d.between(312, 315)},
		19: {
			"brand1": d.pick(dbgen.Brands), "brand2": d.pick(dbgen.Brands), "brand3": d.pick(dbgen.Brands),
			"quantity1": d.between(1, 10), "quantity2": d.between(10, 20), "quantity3": d.between(20, 30),
		},
		20: {"color": d.pick(dbgen.Colors), "date": d.year(), "nation": nation},
		21: {"nation": nation},
		22: {"codes": d.distinct(7, 10, 34, "'%d'")},
	}[number]
}

func (d draw) between(lo, hi int) string { return strconv.Itoa(lo + d.IntN(hi-lo+1)) }

func (d draw) pick(words []string) string { return words[d.IntN(len(words))] }

// year returns the first day of a year from 1993 to 1997.
func (d draw) year() string { return d.between(1993, 1997) + "-01-01" }

// month returns the first day of one of count consecutive months.
func (d draw) month(year int, first time.Month, count int) string {
	return time.Date(year, first+time.Month(d.IntN(count)), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// distinct lists count different numbers from lo to hi.
func (d draw) distinct(count, lo, hi int, format string) string {
	items := make([]string, count)
	for i, offset := range d.Perm(hi - lo + 1)[:count] {
		items[i] = fmt.Sprintf(format, lo+offset)
	}
	return strings.Join(items, ", ")
}
