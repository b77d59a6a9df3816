package cardinality_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/cardinality"
	"github.com/riffle/riffle/operators"
	"github.com/riffle/riffle/optimizer"
)

// cautious expects joins to give ten times what the default estimator does.
type cautious struct{}

func (cautious) Count(_ context.Context, _ *operators.Query, batch []*cardinality.Subplan) error {
	for _, subplan := range batch {
		if _, isJoin := operators.JoinTypeOf(subplan.Root.Op); isJoin {
			subplan.Answer(10 * subplan.Guess)
		}
	}
	return nil
}

func ExampleCounted() {
	db, err := riffle.Open(riffle.WithPack(riffle.Pack{Optimizer: optimizer.Pack{
		Estimators: map[string]optimizer.Choice[cardinality.Estimator]{
			"cautious": optimizer.Fixed[cardinality.Estimator](cardinality.Counted{Counter: cautious{}}),
		},
	}}))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	for result, err := range db.Run(context.Background(), `
		CREATE TABLE t (k int);
		INSERT INTO t VALUES (1), (2), (3);
		SELECT * FROM t a JOIN t b USING (k);
		SET estimator = 'cautious';
		SELECT * FROM t a JOIN t b USING (k)`) {
		if err != nil {
			log.Fatal(err)
		}
		if result.Command == "SELECT" {
			fmt.Printf("%.0f rows expected\n", result.Plan.Root.Rows)
		}
	}
	// Output:
	// 3 rows expected
	// 30 rows expected
}
