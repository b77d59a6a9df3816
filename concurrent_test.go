package riffle_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
)

func oneRow(value int64) []*vector.Vector {
	return []*vector.Vector{vector.FromInts(types.Int64, []int64{value}, nil)}
}

// background starts some work, and returns once that has ended or is blocked. It needs a synctest bubble.
func background(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	synctest.Wait()
	return done
}

// stalledLoad adds a row to a table of one column, and holds the table until finish is called.
func stalledLoad(ctx context.Context, db *riffle.DB, table string, value int64) (finish func(outcome error) error) {
	ending := make(chan error)
	done := background(func() error {
		return db.Update(ctx, func(tx *storage.Tx) error { return errors.Join(tx.Insert(table, oneRow(value)), <-ending) })
	})
	return func(outcome error) error {
		ending <- outcome
		return <-done
	}
}

func TestASlowLoadBlocksNoConcurrentWriteOfAnotherTable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		db := open(t, "CREATE TABLE p (k int PRIMARY KEY, n int); CREATE TABLE c (k int REFERENCES p); CREATE TABLE o (k int); INSERT INTO p VALUES (1, 1)")
		finish := stalledLoad(ctx, db, "c", 1)
		require.NoError(t, db.Exec(ctx, `INSERT INTO o VALUES (1), (2); UPDATE o SET k = 3 WHERE k = 1; DELETE FROM o WHERE k = 2;
			INSERT INTO p VALUES (2, 2); UPDATE p SET n = 5; CREATE TABLE d (k int REFERENCES p); CREATE INDEX ON d (k);
			CREATE VIEW v AS TABLE c; DROP VIEW v; DROP TABLE d; CREATE TEMP TABLE c (k int); INSERT INTO c VALUES (9); DROP TABLE c`))
		require.NoError(t, riffle.LoadSlice(ctx, db, "o", []struct{ K int }{{4}}))

		insertion := background(func() error { return db.Exec(ctx, "INSERT INTO c SELECT count(*) + 1 FROM c") })
		deletion := background(func() error { return db.Exec(ctx, "DELETE FROM p WHERE k = 1") })
		impatient, cancel := context.WithCancel(ctx)
		canceled := background(func() error { return db.Exec(impatient, "TRUNCATE c") })
		assert.Zero(t, len(insertion)+len(deletion)+len(canceled))
		assert.Equal(t, "[]", outcome(t, db, "TABLE c"))
		cancel()
		require.ErrorIs(t, <-canceled, context.Canceled)

		require.NoError(t, finish(nil))
		require.NoError(t, <-insertion)
		require.ErrorContains(t, <-deletion, "still refers")
		assertOutcomes(t, db, [][2]string{{"TABLE c", "[[1] [2]]"}, {"TABLE p", "[[1 5] [2 5]]"}, {"TABLE o", "[[3] [4]]"}})
	})
}

func TestAChildCannotReferToAConcurrentLoadOfItsParent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := open(t, "CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE c (k int REFERENCES p)")
		finish := stalledLoad(t.Context(), db, "p", 1)
		assert.Equal(t, "23503", outcome(t, db, "INSERT INTO c VALUES (1)"))
		require.ErrorContains(t, finish(errors.New("the source broke")), "the source broke")
		assert.Equal(t, "[]", outcome(t, db, "TABLE p"))
	})
}

func TestADeleteReachesAChildThatATemporaryTableHides(t *testing.T) {
	db := open(t, `CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE c (k int REFERENCES p ON DELETE CASCADE);
		INSERT INTO p VALUES (1), (2); INSERT INTO c TABLE p; CREATE TEMP TABLE c AS SELECT 1 AS k; DELETE FROM p WHERE k = 1`)
	assert.Equal(t, "[[1]]", outcome(t, db, "TABLE c"))
	assert.Equal(t, "[[2]]", outcome(t, db.Session(), "TABLE c"))
}

func TestConcurrentWritersKeepEveryInvariant(t *testing.T) {
	db := open(t, `CREATE TABLE p (k int PRIMARY KEY); CREATE TABLE c (k int PRIMARY KEY REFERENCES p ON DELETE CASCADE);
		CREATE TABLE g (k int REFERENCES c ON DELETE SET NULL); CREATE TABLE a (k int); CREATE TABLE b (k int); CREATE TABLE n AS SELECT 0 AS k`)
	statements := []string{
		"INSERT INTO p VALUES (#)", "INSERT INTO c VALUES (#)", "INSERT INTO g VALUES (#)", "DELETE FROM p WHERE k = #", "UPDATE p SET k = k + 1 WHERE k = #",
		"INSERT INTO c SELECT k FROM p EXCEPT TABLE c", "CREATE TABLE x# (k int REFERENCES p ON DELETE CASCADE)", "DROP TABLE x#", "INSERT INTO x# TABLE p",
	}
	const writers, steps = 4, 150
	const broken = `SELECT (SELECT count(*) FROM (TABLE c EXCEPT TABLE p) c) + (SELECT count(k) FROM (TABLE g EXCEPT TABLE c) g),
		(SELECT count(*) FROM a) - (SELECT count(*) FROM b)`
	var running sync.WaitGroup
	for writer := range writers {
		running.Go(func() {
			random := rand.New(rand.NewPCG(uint64(writer), 1))
			pair := [][2]string{{"a", "b"}, {"b", "a"}}[writer%2]
			write := []func(context.Context, func(*storage.Tx) error) error{db.Update, db.Write}
			for step := range steps {
				statement := strings.ReplaceAll(statements[random.IntN(len(statements))], "#", fmt.Sprint(random.IntN(4)))
				if failure, ok := errors.AsType[*riffle.Error](db.Exec(t.Context(), statement)); ok {
					assert.Contains(t, []types.State{"23503", "23505", "42P01", "42P07"}, failure.State, statement)
				}
				assert.NoError(t, db.Exec(t.Context(), "UPDATE n SET k = k + 1"))
				assert.NoError(t, write[step%2](t.Context(), func(tx *storage.Tx) error {
					return errors.Join(tx.Insert(pair[0], oneRow(1)), tx.Insert(pair[1], oneRow(1)))
				}))
				assert.Equal(t, "[[0 0]]", outcome(t, db, broken))
			}
		})
	}
	running.Wait()
	assert.Equal(t, "[[600 600]]", outcome(t, db, "SELECT k, (SELECT count(*) FROM a) FROM n"))
}

func TestAWriteAllocatesNoMoreAmongManyTables(t *testing.T) {
	const script = `DROP TABLE IF EXISTS t; CREATE TABLE IF NOT EXISTS t (k int PRIMARY KEY); CREATE INDEX ON t (k);
		INSERT INTO t VALUES (1), (2); UPDATE t SET k = 3 WHERE k = 1; DELETE FROM t WHERE k = 2; DROP TABLE t`
	db := open(t, "")
	allocated := func(from, to int) uint64 {
		for i := from; i < to; i++ {
			require.NoError(t, db.Exec(t.Context(), fmt.Sprintf("CREATE TABLE other%d AS SELECT 1 AS k", i)))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 10 {
			require.NoError(t, db.Exec(t.Context(), script))
			require.NoError(t, riffle.LoadSlice(t.Context(), db, "other0", []struct{ K int }{{1}}))
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	few := allocated(0, 100)
	assert.Less(t, allocated(100, 2000), few*5/4)
}
