package dbgen

import (
	"slices"

	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

// Each column's first argument is the seed of its stream.

func (c chunk) region() []*vector.Vector {
	keys := derive(c, func(key, _ int64) int64 { return key - 1 })
	return []*vector.Vector{integers(keys), coded(Regions, keys), c.comments(1500869201, 28, 115).vector()}
}

func (c chunk) nation() []*vector.Vector {
	keys := derive(c, func(key, _ int64) int64 { return key - 1 })
	return []*vector.Vector{
		integers(keys),
		coded(Nations, keys),
		integers(NationRegions[c.first:][:c.rows]),
		c.comments(606179079, 28, 115).vector(),
	}
}

func (c chunk) supplier() []*vector.Vector {
	keys, nations := c.keys(), c.byOwnKey(110356601, 0, 24, c.Suppliers)
	return []*vector.Vector{
		integers(keys),
		numbered("Supplier#", keys),
		c.addresses(706178559),
		integers(nations),
		c.phones(884434366, nations),
		money(c.uniform(962338209, -99999, 999999)),
		c.supplierComments(),
	}
}

func (c chunk) customer() []*vector.Vector {
	keys, nations := c.keys(), c.byOwnKey(1489529863, 0, 24, c.Customers)
	return []*vector.Vector{
		integers(keys),
		numbered("Customer#", keys),
		c.addresses(881155353),
		integers(nations),
		c.phones(1521138112, nations),
		money(c.uniform(298370230, -99999, 999999)),
		c.pickByOwnKey(1140279430, Segments, c.Customers),
		c.comments(1335826707, 29, 116).vector(),
	}
}

func (c chunk) part() []*vector.Vector {
	makers, brands := c.byOwnKey(1, 0, 4, c.Parts), c.uniform(46831694, 0, 4)
	for row, maker := range makers {
		brands[row] += 5 * maker
	}
	return []*vector.Vector{
		integers(c.keys()),
		c.partNames(),
		coded(manufacturers, makers),
		coded(Brands, brands),
		c.pickByOwnKey(1841581359, PartTypes, c.Parts),
		integers(c.byOwnKey(1193163244, 1, 50, c.Parts)),
		c.pickByOwnKey(727633698, Containers, c.Parts),
		money(derive(c, func(key, _ int64) int32 { return retailPrice(int32(key)) })),
		c.comments(804159733, 5, 22).vector(),
	}
}

func retailPrice(part int32) int32 { return 90000 + part/10%20001 + 100*(part%1000) }

func (c chunk) partsupp() []*vector.Vector {
	c = c.withRows(slices.Repeat([]int32{suppliersPerPart}, c.units), suppliersPerPart)
	return []*vector.Vector{
		integers(c.keys()),
		integers(derive(c, c.supplierOf)),
		integers(c.uniform(1671059989, 1, 9999)),
		money(c.uniform(1051288424, 100, 100000)),
		c.comments(1961692154, 49, 198).vector(),
	}
}

func dates(days []int32) *vector.Vector { return vector.FromInts(types.Date, days, nil) }
