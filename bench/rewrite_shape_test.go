package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/riffle/riffle/bench/internal/systems"
	"github.com/riffle/riffle/operators/explain"
	"github.com/riffle/riffle/rewrite"
	"github.com/riffle/riffle/sql"
	"github.com/riffle/riffle/tpch"
)

// step is an operator in any system's plan.
type step struct {
	name, table string
	inputs      []*step
}

// shape lists, for each join and each aggregate, the tables below it.
func (s *step) shape(into map[string]bool) (tables []string) {
	if s.table != "" {
		tables = append(tables, s.table[strings.LastIndex(s.table, ".")+1:])
	}
	for _, input := range s.inputs {
		tables = append(tables, input.shape(into)...)
	}
	slices.Sort(tables)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(s.name), word) })
	}
	if has("join", "nested loop") {
		into["join of "+strings.Join(tables, " ")] = true
	}
	if has("aggregate", "group_by", "groupjoin") {
		into["aggregate of "+strings.Join(tables, " ")] = true
	}
	return tables
}

func riffleStep(node *explain.Node) *step {
	s := &step{name: node.Op, table: node.Table}
	for _, child := range node.Children {
		s.inputs = append(s.inputs, riffleStep(child))
	}
	return s
}

// jsonNode is a node of PostgreSQL's or DuckDB's EXPLAIN.
type jsonNode struct {
	Plan            *jsonNode
	Plans, Children []*jsonNode
	Name            string
	Type            string                 `json:"Node Type"`
	Relation        string                 `json:"Relation Name"`
	Extra           struct{ Table string } `json:"extra_info"`
}

func (n *jsonNode) step() *step {
	if n.Plan != nil {
		return n.Plan.step()
	}
	s := &step{name: n.Name + n.Type, table: n.Relation + n.Extra.Table}
	for _, child := range slices.Concat(n.Plans, n.Children) {
		s.inputs = append(s.inputs, child.step())
	}
	return s
}

// sparkStep reads a tree in which each operator is indented three columns further than its parent.
func sparkStep(text string) *step {
	path := []*step{{}}
	for line := range strings.Lines(text) {
		described := strings.TrimLeft(line, " :+-")
		s, depth := &step{}, (len(line)-len(described))/3
		s.name, _, _ = strings.Cut(described, " ")
		if s.name == "FileScan" {
			s.table = sparkTable(described)
		}
		if depth < len(path) {
			path[depth].inputs, path = append(path[depth].inputs, s), append(path[:depth+1], s)
		}
	}
	return path[0]
}

// sparkTable finds the name of the Parquet file that a scan reads.
func sparkTable(scan string) string {
	path, _, _ := strings.Cut(scan, ".parquet")
	return path[strings.LastIndex(path, "/")+1:]
}

func systemStep(t *testing.T, s systems.System, dialect sql.Dialect, text string) *step {
	prefix := "EXPLAIN (FORMAT JSON) "
	if dialect == sql.Spark {
		prefix = "EXPLAIN "
		_, _, err := s.Query(t.Context(), "SET spark.sql.maxMetadataStringLength = 1000", time.Minute)
		require.NoError(t, err)
	}
	rows, _, err := s.Query(t.Context(), prefix+text, time.Minute)
	require.NoError(t, err)
	described := rows[0][len(rows[0])-1].Text()
	if dialect == sql.Spark {
		return sparkStep(described)
	}
	var roots []*jsonNode
	require.NoError(t, json.Unmarshal([]byte(described), &roots))
	return roots[0].step()
}

func TestEachSystemKeepsOurJoinsAndAggregates(t *testing.T) {
	db, err := loadRiffle(t.Context(), config{}, tpchWorkload{scale: 0.01})
	require.NoError(t, err)
	const manyToMany = `SELECT ps_suppkey, count(*), sum(l_quantity) FROM lineitem, partsupp, supplier
		WHERE l_suppkey = ps_suppkey AND ps_suppkey = s_suppkey AND s_acctbal > 0 GROUP BY ps_suppkey`
	queries := []string{manyToMany}
	for _, number := range []int{3, 5, 7, 8, 9, 10, 21} {
		text, err := tpch.Query(number, 0.01, 0)
		require.NoError(t, err)
		queries = append(queries, text)
	}
	onEachSystem(t, db, func(t *testing.T, s systems.System, dialect sql.Dialect) {
		for _, query := range queries {
			statement, err := rewriteText(t.Context(), db, dialect, query, rewrite.Planned)
			require.NoError(t, err)
			require.NoError(t, s.Steer(t.Context(), statement.Settings, false))
			text := statement.SQL
			ours, theirs := map[string]bool{}, map[string]bool{}
			riffleStep(explain.Describe(statement.Search.Plan, nil)).shape(ours)
			systemStep(t, s, dialect, text).shape(theirs)
			assert.NotEmpty(t, ours)
			assert.Subset(t, theirs, ours, text)
			if query == manyToMany {
				assert.Contains(t, theirs, "aggregate of lineitem", text)
			}
		}
	})
}
