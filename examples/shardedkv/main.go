// Shardedkv is a key-value store over four pretend nodes, with its own row executor, that uses
// Riffle's optimizer and nothing of its engine. It plans and runs a few queries:
//
//	go run ./examples/shardedkv
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/riffle/riffle/catalog/builtin"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/operators/build"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/optimizer"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/types"
)

func main() {
	if err := demonstrate(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func demonstrate(ctx context.Context, out io.Writer) error {
	s, err := newShop(ctx)
	if err != nil {
		return err
	}
	opt, err := newOptimizer()
	if err != nil {
		return err
	}
	show := func(title string, query func() (*operators.Query, error), params ...types.Value) error {
		q, err := query()
		if err != nil {
			return err
		}
		planned, err := opt.Optimize(ctx, q, optimizer.Settings{})
		if err != nil {
			return err
		}
		x := &executor{params: params}
		rows, err := x.execute(planned.Plan)
		fmt.Fprintf(out, "-- %s\n%s%v\nentries read: %d, rows sent: %d\n\n", title, explain.Describe(planned.Plan, nil).Shape(), rows, x.read, x.sent)
		return err
	}

	orders, customers, col := build.From(s.tables["orders"]), build.From(s.tables["customers"]), build.Col
	mine := orders.Where(col("customer").Eq(build.Param(1, types.Int64)))
	latest := mine.OrderBy(col("placed").Desc()).Limit(3).Select(col("id"), col("placed"))
	byRegion := orders.Join(customers, col("customer").Eq(col("customers.id"))).
		Where(col("total").Gt(col("credit"))).
		GroupBy(col("region")).Compute(build.Aggregate(builtin.Count)).
		OrderBy(col("region").Asc())
	return errors.Join(
		show("One shard has the key.", s.bind("SELECT total FROM orders WHERE id = $1"), types.NewInt(42)),
		show("Each shard reads an index backwards, and stops at the limit.", latest.Query, types.NewInt(7)),
		show("The buckets come in the index's order.",
			s.bind("SELECT time_bucket(3600, placed) FROM orders WHERE customer = 7 ORDER BY 1 LIMIT 3")),
		show("A small table is broadcast.", byRegion.Query),
		show("A large one is repartitioned, to meet orders where they are.",
			s.bind("SELECT count(*) FROM orders o JOIN payments p ON p.order_id = o.id WHERE p.amount > o.total + 90")))
}

func (s *store) bind(text string) func() (*operators.Query, error) {
	return func() (*operators.Query, error) {
		bound, err := sql.BindQuery(text, s)
		if err != nil {
			return nil, err
		}
		return bound.Plan, nil
	}
}
