package build_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators/build"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/workbench/fixture"
)

func TestPlansGiveWhatTheirSQLDoes(t *testing.T) {
	db, err := fixture.Open(t.Context())
	require.NoError(t, err)
	tableA, _ := db.Catalog().Table("a")
	tableB, _ := db.Catalog().Table("b")
	a, b, col, n, lit := build.From(tableA), build.From(tableB), build.Col, build.Int, build.Lit
	k, x, y := col("k"), col("x"), col("y")
	sameKey, price := col("a.k").Eq(col("b.k")), x.Cast(types.Decimal(5, 1))
	for sql, rel := range map[string]build.Rel{
		"SELECT * FROM a WHERE x > 1 AND day <= '2020-01-05'":                      a.Where(x.Gt(n(1)), col("day").Le(lit("2020-01-05"))),
		"SELECT k FROM a WHERE NOT (x IN (1, 2) OR s LIKE 'a%' OR y IS NULL)":      a.Where(build.Not(build.Or(x.In(n(1), n(2)), col("s").Like(lit("a%")), y.IsNull()))).Select(k),
		"SELECT k FROM a WHERE x::decimal(5,1) < 1.04 OR false":                    a.Where(build.Or(price.Lt(lit("1.04")), x.In())).Select(k),
		"SELECT x::decimal(5,1) + y, x * 0.5::float, k / 2 - k % 3 FROM a":         a.Select(price.Add(y), x.Mul(build.Float(0.5)), k.Div(n(2)).Sub(k.Mod(n(3)))),
		"SELECT day + interval '1 day', day - 1, upper(s), 'z' FROM a":             a.Select(col("day").Add(lit("1 day")), col("day").Sub(n(1)), build.Call(builtin.Upper, col("s")), lit("z")),
		"SELECT CASE WHEN x <> 1 AND y >= 1 THEN k ELSE coalesce(y, 9) END FROM a": a.Select(build.If(build.And(x.Ne(n(1)), y.Ge(n(1))), k, y.Coalesce(n(9)))),
		"SELECT * FROM a JOIN b ON a.k = b.k":                                      a.Join(b, sameKey),
		"SELECT * FROM a LEFT JOIN b ON a.k = b.k":                                 a.LeftJoin(b, sameKey),
		"SELECT * FROM a FULL JOIN b ON a.k = b.k":                                 a.FullJoin(b, sameKey),
		"SELECT k FROM a WHERE k IN (SELECT k FROM b)":                             a.SemiJoin(b, sameKey).Select(k),
		"SELECT k FROM a WHERE NOT EXISTS (SELECT FROM b WHERE a.k = b.k)":         a.AntiJoin(b, sameKey).Select(k),
		"SELECT p.k FROM a JOIN a p ON a.x = p.k":                                  a.Join(build.FromAs(tableA, "p"), col("a.x").Eq(col("p.k"))).Select(col("p.k")),
		"SELECT DISTINCT x FROM b":                                                 b.Select(x).Distinct(),
		"SELECT x FROM a UNION ALL SELECT x::decimal(5,1) FROM a":                  a.Select(x).UnionAll(a.Select(price)),
		"SELECT count(*), count(DISTINCT x) FROM b":                                b.GroupBy().Compute(build.Aggregate(builtin.Count), build.Aggregate(builtin.Count, x).Distinct()),
		"SELECT k / 2, sum(x) FROM b GROUP BY 1 HAVING sum(x) > 9":                 b.GroupBy(k.Div(n(2))).Compute(build.Aggregate(builtin.Sum, x).As("total")).Where(col("total").Gt(n(9))),
		"SELECT k FROM a ORDER BY x DESC NULLS LAST, k LIMIT 3 OFFSET 1":           a.OrderBy(x.Desc().NullsFirst(false), k.Asc()).Select(k).Page(1, 3),
		"SELECT k FROM a ORDER BY k % 4, k DESC LIMIT 5":                           a.Select(k.As("id")).OrderBy(col("id").Mod(n(4)).Asc(), col("id").Desc()).Limit(5),
	} {
		want, err := (&fixture.Case{DB: db, Query: sql}).Expect(t.Context())
		require.NoError(t, err, sql)
		q, err := rel.Query()
		require.NoError(t, err, sql)
		planned, err := db.Optimizer().Optimize(t.Context(), q, optimizer.Settings{})
		require.NoError(t, err, sql)
		rows, err := fixture.Run(t.Context(), planned.Plan)
		require.NoError(t, err, sql)
		require.NoError(t, want.Check(rows), sql)
	}

	for message, rel := range map[string]build.Rel{
		"Where: there is no column \"dya\"\nhint: did you mean \"day\"?": a.Where(col("dya").IsNull()).Limit(1),
		`Join: column "k" is ambiguous`:                                  a.Join(b, k.Eq(k)),
		`Select: there is no column "b.k"`:                               a.SemiJoin(b).Select(col("b.k")),
		"Where: x is integer, not boolean":                               a.Where(x),
		"Where: the types integer and text cannot be matched":            a.Where(x.Eq(col("s"))),
		"Select: there is no operator text + integer":                    a.Select(col("s").Add(x)),
		"Select: upper does not take the types [integer]":                a.Select(build.Call(builtin.Upper, x)),
		"Select: day cannot be cast from date to boolean":                a.Select(col("day").Cast(types.Bool)),
		"Where: invalid input syntax":                                    a.Where(x.Eq(lit("one"))),
		"Where: parameter $0 needs":                                      a.Where(build.Param(0, types.Bool)),
		"UnionAll: one side has 5 columns, and the other 4":              a.UnionAll(b),
		"Limit: -1 is negative":                                          a.Limit(-1),
		"Where: an Expr is empty":                                        a.Where(build.Expr{}),
		"a Rel is empty":                                                 {},
		"From: the table is nil":                                         build.From(nil),
	} {
		_, err := rel.Query()
		assert.ErrorContains(t, err, message)
	}
}
