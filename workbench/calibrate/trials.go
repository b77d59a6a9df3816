package calibrate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// trial is a query whose plan is timed. Its joins run as written, each built on its right input,
// and its groups are hashed, unless method says otherwise.
type trial struct {
	family, sql string
	method      method
	unfiltered  bool
}

type method uint8

const (
	usual method = iota
	buildLeft
	merge
	stream
	groupJoin
	// No trial wants a lookup, whose table sets its cost.
	lookup
)

type trials []trial

// add adds a trial for each query.
func (ts *trials) add(family string, with method, queries ...string) {
	for _, query := range queries {
		*ts = append(*ts, trial{family: family, sql: query, method: with})
	}
}

// each returns a query for each dimension, with its number in place of #.
func each(query string, dimensions ...int) (queries []string) {
	for _, d := range dimensions {
		queries = append(queries, strings.ReplaceAll(query, "#", strconv.Itoa(d)))
	}
	return queries
}

func allTrials() (ts trials) {
	ts.addScans()
	ts.addJoins()
	ts.addGroups()
	ts.addSorts()
	ts.addMixed()
	return ts
}

const threeSums = "sum(v1), sum(v2), sum(v3)"

func (ts *trials) addScans() {
	ts.add("startup", usual, "SELECT k FROM tiny", "SELECT sum(v1) FROM tiny WHERE u > 1",
		"SELECT a.u, count(*) FROM tiny a JOIN tiny b ON a.k = b.k GROUP BY a.u ORDER BY 2")
	ts.add("scan", usual, "SELECT sum(v1) FROM f", "SELECT "+threeSums+" FROM f", "SELECT sum(v1 * u + v2), sum(v3 - u) FROM f",
		"SELECT sum(CASE WHEN u < 500 THEN v1 ELSE v2 END) FROM f", "SELECT max(v1 * 0.5::float + v2) FROM f", "SELECT count(*) FROM f WHERE u IN (1, 22, 333, 777)",
		"SELECT count(*) FROM f WHERE u < 800 AND v1 < 800000 AND v2 > v3", "SELECT count(*) FROM f WHERE u < 100 AND v1 < v2",
		"SELECT count(*) FROM f WHERE u < 10 OR v1 < 10000 OR v2 < 10000", "SELECT count(*) FROM f WHERE u < 100 OR v1 < v2", "SELECT k0, v1, v2 FROM f WHERE u < 500")
	for _, passing := range []int{5, 50, 300, 700} {
		ts.add("scan", usual, fmt.Sprint("SELECT count(*) FROM f WHERE u < ", passing), fmt.Sprint("SELECT ", threeSums, " FROM f WHERE u < ", passing))
	}
	ts.add("text", usual, "SELECT count(*) FROM f WHERE t3 = 'customer#77'", "SELECT count(*) FROM d4 WHERE note < 'a remark of some length, 11'",
		"SELECT count(*) FROM d3 WHERE t = note", "SELECT count(*) FROM f WHERE note LIKE '%777%'", "SELECT count(*) FROM d3 WHERE note LIKE '%some%99%'",
		"SELECT count(*) FROM f WHERE t2 LIKE 'customer#77%'", "SELECT sum(length(note)) FROM d3", "SELECT max(substring(t, 3, 9)) FROM d3", "SELECT sum(abs(v1)) FROM d4",
		"SELECT count(upper(note)) FROM d3", "SELECT count(md5(t)) FROM d3", "SELECT count(replace(note, 'a', 'b')) FROM d3", "SELECT count(regexp_substr(t, '[0-9]+')) FROM d3")
}

func (ts *trials) addJoins() {
	all := []int{0, 1, 2, 3, 4}
	for _, key := range []struct {
		on         string
		dimensions []int
	}{
		{"f.k# = d.k", all}, {"f.s# = d.s", all}, {"f.w# = d.w", all},
		{"f.t# = d.t", textual[1:]}, {"f.hi# = d.hi AND f.lo# = d.lo", textual[:]},
	} {
		ts.add("hash join", usual, each("SELECT sum(d.v1) FROM f JOIN d# d ON "+key.on, key.dimensions...)...)
		ts.add("hash join", usual, each("SELECT count(*) FROM f JOIN d# d ON "+key.on+" WHERE f.u < 20", key.dimensions[1:]...)...)
		selective := each("SELECT sum(f.v1) FROM f JOIN d# d ON "+key.on+" WHERE d.u < 60", key.dimensions[1:]...)
		ts.add("runtime filter", usual, selective...)
		for _, query := range selective {
			*ts = append(*ts, trial{family: "hash join", sql: query, unfiltered: true})
		}
	}
	some := []int{1, 3, 4}
	ts.add("runtime filter", usual, each("SELECT sum(f.v1) FROM f JOIN d# d ON f.k# = d.k WHERE d.u < 8", 1, 2, 3)...)
	ts.add("runtime filter", usual, each("SELECT sum(f.v1), sum(f.v2) FROM f JOIN d# d ON f.k# = d.k WHERE d.u < 250", 0, 1, 2, 3)...)
	ts.add("hash join", usual, each("SELECT count(*) FROM f JOIN d# d ON f.k# = d.k", all...)...)
	ts.add("hash join", usual, each("SELECT sum(d.v1), sum(d.v2), sum(d.v3), sum(d.u) FROM f JOIN d# d ON f.k# = d.k", all...)...)
	ts.add("hash join", usual, each("SELECT sum(f.v1) FROM d# d JOIN f ON f.k# = d.k", some...)...)
	ts.add("hash join", usual, each("SELECT sum(f.v1), sum(f.v2), sum(f.v3), max(f.note) FROM d# d JOIN f ON f.k# = d.k WHERE d.u < 20", 1, 3)...)
	ts.add("hash join", usual, each("SELECT sum(b.v1) FROM d# a JOIN d# b ON a.u = b.u WHERE a.v1 < 200000", 1)...)
	ts.add("hash join", usual, each("SELECT count(*) FROM f JOIN d# d ON f.k# = d.k AND f.v1 < d.v1", 0, 1, 3)...)
	ts.add("hash join", usual, each("SELECT sum(d.v1) FROM f LEFT JOIN d# d ON f.k# = d.k AND d.u < 500", 0, 1, 3)...)
	ts.add("ordered join", usual, "SELECT count(*) FROM f JOIN o ON f.ko = o.k", "SELECT sum(o.v1), sum(o.v2) FROM f JOIN o ON f.ko = o.k",
		"SELECT sum(f.v1) FROM f JOIN o ON f.ko = o.k WHERE o.u < 100", "SELECT sum(f.v1) FROM o JOIN f ON f.ko = o.k",
		"SELECT sum(o.v1) FROM f JOIN o ON f.k3 = o.k", "SELECT sum(o.v1), sum(o.v2), sum(o.v3) FROM f JOIN o ON f.k3 = o.k WHERE f.u < 20")
	ts.add("ordered join", merge, "SELECT count(*) FROM f JOIN o ON f.wo = o.w", "SELECT sum(o.v1) FROM f JOIN o ON f.wo = o.w",
		"SELECT sum(o.v1) FROM f JOIN o ON f.wo = o.w WHERE f.u < 200")
	for _, with := range []method{usual, buildLeft} {
		ts.add("semi join", with, each("SELECT sum(v1) FROM d# d WHERE EXISTS (SELECT FROM f WHERE f.k# = d.k AND f.u < 900)", 1, 2, 3)...)
		ts.add("semi join", with, each("SELECT sum(v1) FROM d# d WHERE NOT EXISTS (SELECT FROM f WHERE f.k# = d.k AND f.v1 < d.v1)", 2, 3)...)
	}
	ts.add("semi join", usual, each("SELECT sum(v1) FROM f WHERE NOT EXISTS (SELECT FROM d# d WHERE f.k# = d.k AND d.u < 500)", 1, 3)...)
	ts.add("hash join", buildLeft, each("SELECT sum(f.v1) FROM d# d LEFT JOIN f ON f.k# = d.k", 1, 3)...)
	ts.add("nested loops", usual, "SELECT count(*) FROM d1 a JOIN d0 b ON a.v1 < b.u", "SELECT count(*) FROM d0 a JOIN d1 b ON a.v1 + b.v1 < a.u",
		"SELECT count(*) FROM d3 a JOIN tiny b ON a.v1 < b.u")
}

func (ts *trials) addGroups() {
	grouped := func(keys, aggs, from string) string {
		return "SELECT max(a) FROM (SELECT " + aggs + " AS a FROM " + from + " GROUP BY " + keys + ") g"
	}
	const one, four = "count(*)", "count(*) + sum(f.v1) + sum(f.v2) + max(f.v3)"
	for _, keys := range []string{"k#", "s#", "s#::float", "t#", "hi#, lo#"} {
		dimensions := []int{0, 1, 2, 3, 4}
		if !slices.Contains([]byte("ks"), keys[0]) {
			dimensions = textual[:]
		}
		ts.add("aggregate", usual, each(grouped(keys, one, "f"), dimensions...)...)
		ts.add("aggregate", usual, each(grouped(keys, four, "f"), dimensions[0], 2, 3)...)
		ts.add("aggregate", usual, each(grouped(keys, "sum(v1)", "f WHERE u < 60"), 1, 3)...)
	}
	for _, aggs := range []string{"sum(v1)", "sum(v1) + sum(v2) + sum(v3) + avg(u)", "sum(v1 * u) + sum(CASE WHEN u < 500 THEN v2 END)"} {
		ts.add("aggregate", usual, each(grouped("k#", aggs, "f"), 0, 1)...)
	}
	ts.add("aggregate", usual, grouped("k0, u", one, "f"), grouped("k1, k0, u", "sum(v1)", "f WHERE v2 < 200000"), grouped("t, note", one, "d3"),
		grouped("ko", one, "f"), grouped("ko", four, "f"))
	ts.add("aggregate", usual, each(grouped("k#", "any_value(v1) + any_value(v2) + any_value(v3)", "f"), 1, 2, 3)...)
	ts.add("aggregate", usual, each(grouped("k#", "count(DISTINCT u)", "f WHERE v1 < 200000"), 0, 1, 2)...)
	ts.add("stream aggregate", stream, grouped("ko", one, "f"), grouped("ko", four, "f"), grouped("ko", "sum(v1)", "f WHERE u < 100"),
		grouped("ko", "sum(v1)", "f WHERE u < 600"))
	ts.add("groupjoin", groupJoin, each(grouped("d.k", "sum(f.v1)", "f JOIN d# d ON f.k# = d.k"), 1, 2, 3)...)
	ts.add("groupjoin", groupJoin, each(grouped("d.k", four, "f JOIN d# d ON f.k# = d.k WHERE f.u < 100"), 2, 3)...)
}

func (ts *trials) addSorts() {
	ts.add("sort", usual, each("SELECT v1 FROM d# ORDER BY v1", 1, 2, 3)...)
	ts.add("sort", usual, each("SELECT v2, v3, k, note FROM d# ORDER BY u, v1", 1, 2, 3)...)
	ts.add("sort", usual, each("SELECT v2 FROM d# ORDER BY u, w, v1", 2, 3)...)
	ts.add("sort", usual, "SELECT v1 FROM d2 ORDER BY u, note", "SELECT v1 FROM f WHERE u < 100 ORDER BY k0, t2, t3", "SELECT v1 FROM f WHERE u < 500 ORDER BY k0, k1")
	ts.add("sort", usual, "SELECT t FROM d2 ORDER BY t", "SELECT v1, v2 FROM f ORDER BY v1 + v2 LIMIT 100", "SELECT v1, t FROM d3 ORDER BY u - v1, t LIMIT 10",
		"SELECT t FROM d3 ORDER BY t DESC LIMIT 100")
	ts.add("window", usual, each("SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY u ORDER BY v1) AS r FROM d#) w", 2, 3)...)
	ts.add("window", usual, each("SELECT max(a + b) FROM (SELECT sum(v1) OVER p AS a, max(v2) OVER p AS b FROM d# WINDOW p AS (PARTITION BY u ORDER BY k)) w", 2, 3)...)
}

// addMixed adds whole pipelines, in which operators compete for the caches.
func (ts *trials) addMixed() {
	const star = " FROM f JOIN d0 a ON f.k0 = a.k JOIN d1 b ON f.k1 = b.k JOIN d2 c ON f.k2 = c.k"
	for _, where := range []string{"", " WHERE c.u < 200", " WHERE a.u < 200 AND b.u < 100", " WHERE a.u < 500 AND b.u < 20 AND c.u < 300"} {
		ts.add("star", usual, "SELECT a.u, sum(f.v1), sum(b.v1), sum(c.v1)"+star+where+" GROUP BY a.u",
			"SELECT c.t, sum(f.v1)"+star+where+" GROUP BY c.t ORDER BY 2 LIMIT 100")
	}
}
