package cardinality_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle"
	"github.com/riffle/riffle/engine/storage"
	"github.com/riffle/riffle/internal/testkit/suites"
	"github.com/riffle/riffle/types"
	"github.com/riffle/riffle/vector"
	"github.com/riffle/riffle/workbench/qerror"
)

var seed = flag.Uint64("seed", 1, "the seed of the generated queries")

// shop is skewed, correlated data that declares no foreign key. The names of some join columns
// say nothing, one key is text, and another is sparse.
var shop = sync.OnceValues(func() (*riffle.DB, error) {
	const people, goods, baskets, reviews = 30_000, 12_000, 120_000, 50_000
	random := rand.New(rand.NewPCG(6, 1))
	// Low ranks are drawn most, and shuffling hides ranks from the keys.
	zipf := func(n int, power float64) int { return int(float64(n) * math.Pow(random.Float64(), power)) }
	noisy := func(x float64) int64 { return int64(x * math.Exp(random.NormFloat64()/2)) }
	personID, goodID := random.Perm(people), random.Perm(goods)
	person := func(rank int) types.Value { return types.NewInt(int64(personID[rank])*1000 + 7) }
	good := func(rank int) types.Value { return types.NewText(fmt.Sprintf("G%05d", goodID[rank])) }
	ints := func(numbers ...int64) (values []types.Value) {
		for _, n := range numbers {
			values = append(values, types.NewInt(n))
		}
		return values
	}
	rows := map[string][][]types.Value{}
	add := func(table string, keys []types.Value, numbers ...int64) {
		rows[table] = append(rows[table], append(keys, ints(numbers...)...))
	}
	for _, rank := range random.Perm(people) {
		town := random.Int64N(400)
		add("people", []types.Value{person(rank)}, noisy(3000/math.Sqrt(float64(rank+1))), noisy(float64(rank)/300), town, town/20)
	}
	for _, rank := range random.Perm(goods) {
		price := noisy(float64(rank)/20 + 5)
		add("goods", []types.Value{good(rank)}, price, noisy(float64(price)/10), random.Int64N(30))
	}
	for i := range baskets {
		buyer := zipf(people, 4)
		bought := good(zipf(goods, 2+2*float64(min(buyer, 1000))/1000))
		if random.IntN(20) == 0 {
			bought = types.Null
		}
		add("baskets", []types.Value{types.NewInt(int64(i)), person(buyer), bought}, noisy(40/math.Log(float64(buyer+3))), int64(i)/100+random.Int64N(30))
	}
	for range reviews {
		writer := zipf(people, 3)
		add("reviews", []types.Value{person(writer), good(zipf(goods, 3))}, min(noisy(1+float64(writer)/10_000), 5), random.Int64N(500))
	}
	return load(`
		CREATE TABLE people (id bigint PRIMARY KEY, points int, age int, town int, region int);
		CREATE TABLE goods (code text PRIMARY KEY, price int, weight int, shelf int);
		CREATE TABLE baskets (id int PRIMARY KEY, buyer bigint, bought text, amount int, day int);
		CREATE TABLE reviews (writer bigint, subject text, stars int, words int)`, rows)
})

func load(schema string, rows map[string][][]types.Value) (*riffle.DB, error) {
	db, err := riffle.Open()
	if err == nil {
		err = db.Exec(background, schema)
	}
	if err != nil {
		return nil, err
	}
	return db, db.Update(background, func(tx *storage.Tx) error {
		for _, table := range tx.Tables() {
			var columns []*vector.Vector
			for ordinal, column := range table.Schema().Columns {
				builder := vector.NewBuilder(column.Type)
				for _, row := range rows[table.Schema().Name] {
					builder.Append(row[ordinal])
				}
				columns = append(columns, builder.Finish())
			}
			if err := tx.Insert(table.Schema().Name, columns); err != nil {
				return err
			}
		}
		return nil
	})
}

func openShop(t *testing.T) *riffle.DB {
	db, err := shop()
	require.NoError(t, err)
	return db.Session()
}

// edge is a join, as two of "table alias column".
type edge [2]string

// randomJoins writes counts over one to three of some edges. Each has up to three comparisons of a
// table's other columns with values from its own rows.
func randomJoins(db *riffle.DB, edges []edge, queries int) string {
	random := rand.New(rand.NewPCG(*seed, 2))
	var script strings.Builder
	for range queries {
		var tables, conds []string
		for joins := 1 + random.IntN(3); len(conds) < joins; {
			e := edges[random.IntN(len(edges))]
			a, b := strings.Fields(e[0]), strings.Fields(e[1])
			from := []string{a[0] + " " + a[1], b[0] + " " + b[1]}
			if fresh := slices.DeleteFunc(from, func(name string) bool { return slices.Contains(tables, name) }); tables == nil || len(fresh) == 1 {
				tables, conds = append(tables, fresh...), append(conds, fmt.Sprintf("%s.%s = %s.%s", a[1], a[2], b[1], b[2]))
			}
		}
		for range 1 + random.IntN(3) {
			name, alias, _ := strings.Cut(tables[random.IntN(len(tables))], " ")
			table, _ := db.Catalog().Table(name)
			ordinal := random.IntN(len(table.Schema().Columns))
			column, stats := table.Schema().Columns[ordinal].Name, table.Statistics().Columns[ordinal]
			if !slices.ContainsFunc(edges, func(e edge) bool { return strings.Contains(e[0]+" "+e[1]+" ", " "+column+" ") }) {
				bound := stats.Histogram[2+random.IntN(len(stats.Histogram)-4)]
				conds = append(conds, fmt.Sprintf("%s.%s %s '%s'", alias, column, []string{"<=", ">="}[random.IntN(2)], bound))
			}
		}
		fmt.Fprintf(&script, "SELECT count(*) FROM %s WHERE %s;\n", strings.Join(tables, ", "), strings.Join(conds, " AND "))
	}
	return script.String()
}

// checkTarget holds the default estimator to its target on the whole joins of a script, and returns those.
func checkTarget(t *testing.T, db *riffle.DB, script string) (joins []*qerror.Subplan) {
	estimators := []string{"default"}
	if testing.Verbose() {
		estimators = []string{"textbook", "default"}
	}
	var m qerror.Measurement
	var got qerror.Summary
	for _, name := range estimators {
		m = qerror.Measurement{}
		require.NoError(t, db.Set("estimator", name))
		require.NoError(t, m.Add(t.Context(), db, "", script, patient))
		require.Zero(t, m.Uncounted)
		// As in STATS-CEB, no join is empty.
		m.Subplans = slices.DeleteFunc(m.Subplans, func(s *qerror.Subplan) bool { return s.True == 0 })
		summaries := m.Summaries()
		got = summaries[slices.IndexFunc(summaries, func(s qerror.Summary) bool { return s.Kind == qerror.LargestJoins })]
		t.Logf("%s: %d joins, q-error %.2f / %.2f / %.2f", name, got.Subplans, got.Median, got.P95, got.Worst)
	}
	joins = slices.DeleteFunc(m.Subplans, func(s *qerror.Subplan) bool { return !s.Largest })
	for _, s := range joins {
		if s.QError() > 4 {
			t.Logf("%.0f for %.0f: %s", s.Estimated, s.True, strings.Join(strings.Fields(s.SQL), " "))
		}
	}
	assert.LessOrEqual(t, got.Median, 1.15)
	assert.LessOrEqual(t, got.P95, 4.0)
	assert.LessOrEqual(t, got.Worst, 25.0)
	return joins
}

func TestWorkloadOfGeneratedData(t *testing.T) {
	db := openShop(t)
	checkTarget(t, db, randomJoins(db, []edge{
		{"people p id", "baskets b buyer"}, {"people p id", "reviews r writer"}, {"goods g code", "baskets b bought"},
		{"goods g code", "reviews r subject"}, {"baskets b buyer", "reviews r writer"},
	}, 100))
}

func TestWorkloadsOfStackExchangeData(t *testing.T) {
	db, err := riffle.Open()
	require.NoError(t, err)
	_, err = db.LoadFolder(t.Context(), suites.Path(t, "stats-ceb", "data"), nil)
	require.NoError(t, err)

	t.Run("STATS-CEB", func(t *testing.T) {
		text, err := os.ReadFile(suites.Path(t, "stats-ceb", "queries.tsv"))
		require.NoError(t, err)
		var script strings.Builder
		var want, got []string
		for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
			rows, query, _ := strings.Cut(line, "\t")
			want = append(want, rows)
			script.WriteString(query + ";\n")
		}
		for _, join := range checkTarget(t, db, script.String()) {
			got = append(got, strconv.Itoa(int(join.True)))
		}
		assert.Equal(t, want, got, "the true rows")
	})
	t.Run("generated", func(t *testing.T) {
		checkTarget(t, db, randomJoins(db, []edge{
			{"users u id", "posts p owneruserid"}, {"users e id", "posts p lasteditoruserid"}, {"users u id", "badges b userid"},
			{"users e id", "badges c userid"}, {"badges b userid", "posts p owneruserid"}, {"posts p id", "postlinks l postid"},
			{"posts p id", "postlinks k relatedpostid"}, {"posts q id", "postlinks l relatedpostid"}, {"posts p id", "tags t excerptpostid"},
		}, 100))
	})
}
