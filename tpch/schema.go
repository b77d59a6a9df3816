package tpch

import (
	"github.com/riffle/riffle/catalog"
	"github.com/riffle/riffle/tpch/internal/dbgen"
	"github.com/riffle/riffle/types"
)

// Schemas returns the eight tables with their keys, parents before children. At some scales below
// 0.025 the reference data repeats rows' keys in partsupp; there it has no key, and lineitem no
// foreign key to it.
func Schemas(scale float64) ([]*catalog.Schema, error) {
	sizes, err := dbgen.SizesAt(scale)
	if err != nil {
		return nil, err
	}
	partsupp := table("partsupp", []int{0, 1}, []catalog.ForeignKey{references("part", 0), references("supplier", 1)},
		integer("ps_partkey"), integer("ps_suppkey"), integer("ps_availqty"), money("ps_supplycost"), text("ps_comment", 199))
	lineitem := table("lineitem", []int{0, 3},
		[]catalog.ForeignKey{references("orders", 0), references("part", 1), references("supplier", 2)},
		column("l_orderkey", types.Int64), integer("l_partkey"), integer("l_suppkey"), integer("l_linenumber"),
		money("l_quantity"), money("l_extendedprice"), money("l_discount"), money("l_tax"),
		text("l_returnflag", 1), text("l_linestatus", 1), date("l_shipdate"), date("l_commitdate"), date("l_receiptdate"),
		text("l_shipinstruct", 25), text("l_shipmode", 10), text("l_comment", 44))
	if sizes.SuppliersDiffer() {
		lineitem.ForeignKeys = append(lineitem.ForeignKeys,
			catalog.ForeignKey{Columns: []int{1, 2}, Parent: "partsupp", ParentColumns: []int{0, 1}})
	} else {
		partsupp.Keys = nil
	}
	return []*catalog.Schema{
		table("region", []int{0}, nil, integer("r_regionkey"), text("r_name", 25), text("r_comment", 152)),
		table("nation", []int{0}, []catalog.ForeignKey{references("region", 2)},
			integer("n_nationkey"), text("n_name", 25), integer("n_regionkey"), text("n_comment", 152)),
		table("supplier", []int{0}, []catalog.ForeignKey{references("nation", 3)},
			integer("s_suppkey"), text("s_name", 25), text("s_address", 40), integer("s_nationkey"),
			text("s_phone", 15), money("s_acctbal"), text("s_comment", 101)),
		table("customer", []int{0}, []catalog.ForeignKey{references("nation", 3)},
			integer("c_custkey"), text("c_name", 25), text("c_address", 40), integer("c_nationkey"),
			text("c_phone", 15), money("c_acctbal"), text("c_mktsegment", 10), text("c_comment", 117)),
		table("part", []int{0}, nil,
			integer("p_partkey"), text("p_name", 55), text("p_mfgr", 25), text("p_brand", 10), text("p_type", 25),
			integer("p_size"), text("p_container", 10), money("p_retailprice"), text("p_comment", 23)),
		partsupp,
		table("orders", []int{0}, []catalog.ForeignKey{references("customer", 1)},
			column("o_orderkey", types.Int64), integer("o_custkey"), text("o_orderstatus", 1), money("o_totalprice"),
			date("o_orderdate"), text("o_orderpriority", 15), text("o_clerk", 15), integer("o_shippriority"),
			text("o_comment", 79)),
		lineitem,
	}, nil
}

func table(name string, primary []int, foreign []catalog.ForeignKey, columns ...catalog.Column) *catalog.Schema {
	return &catalog.Schema{
		Name: name, Columns: columns, Keys: []catalog.Key{{Columns: primary, Primary: true}}, ForeignKeys: foreign,
	}
}

// references says that a column refers to the first column of parent.
func references(parent string, ordinal int) catalog.ForeignKey {
	return catalog.ForeignKey{Columns: []int{ordinal}, Parent: parent, ParentColumns: []int{0}}
}

func column(name string, t types.Type) catalog.Column {
	return catalog.Column{Name: name, Type: t, NotNull: true}
}

func integer(name string) catalog.Column { return column(name, types.Int32) }
func money(name string) catalog.Column   { return column(name, dbgen.Money) }
func date(name string) catalog.Column    { return column(name, types.Date) }

func text(name string, length int) catalog.Column {
	return catalog.Column{Name: name, Type: types.Text, NotNull: true, MaxLength: length, TextKind: catalog.Varchar}
}
