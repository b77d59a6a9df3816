-- Thirty analytic queries on the TPC-H tables, of kinds that neither TPC benchmark stresses.

-- name: a01
-- Each customer's three largest orders.
SELECT o_custkey, o_orderkey, o_totalprice, place
FROM (SELECT o_custkey, o_orderkey, o_totalprice,
             row_number() OVER (PARTITION BY o_custkey ORDER BY o_totalprice DESC, o_orderkey) AS place
      FROM orders) t
WHERE place <= 3;

-- name: a02
-- A running total over one large partition.
SELECT o_orderkey, o_orderdate, sum(o_totalprice) OVER (ORDER BY o_orderdate, o_orderkey) AS so_far
FROM orders;

-- name: a03
-- Days between a customer's orders.
SELECT gap / 30 AS months, count(*) AS orders, avg(change) AS mean_change
FROM (SELECT o_orderdate - lag(o_orderdate) OVER w AS gap, o_totalprice - lag(o_totalprice) OVER w AS change
      FROM orders
      WINDOW w AS (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey)) t
GROUP BY 1 ORDER BY 1;

-- name: a04
-- Lines far above their supplier's moving average.
SELECT l_suppkey, count(*) AS spikes, max(peak) AS peak
FROM (SELECT l_suppkey, l_extendedprice, avg(l_extendedprice) OVER w AS mean, max(l_quantity) OVER w AS peak
      FROM lineitem WHERE l_shipdate >= date '1996-01-01'
      WINDOW w AS (PARTITION BY l_suppkey ORDER BY l_shipdate, l_orderkey, l_linenumber ROWS BETWEEN 9 PRECEDING AND CURRENT ROW)) t
WHERE l_extendedprice > 2 * mean + 0.0001
GROUP BY l_suppkey ORDER BY spikes DESC, l_suppkey LIMIT 50;

-- name: a05
-- Deciles of orders, and each one's share of its priority's revenue.
SELECT decile, min(o_totalprice) AS least_price, max(o_totalprice) AS greatest_price, sum(o_totalprice / whole) AS share
FROM (SELECT o_totalprice, ntile(10) OVER (ORDER BY o_totalprice, o_orderkey) AS decile,
             sum(o_totalprice) OVER (PARTITION BY o_orderpriority) AS whole
      FROM orders) t
GROUP BY decile ORDER BY decile;

-- name: a06
-- Several distinct counts at once.
SELECT l_shipmode, count(DISTINCT l_orderkey) AS orders, count(DISTINCT l_partkey) AS parts, count(DISTINCT l_suppkey) AS suppliers
FROM lineitem GROUP BY l_shipmode ORDER BY l_shipmode;

-- name: a07
-- Distinct long strings.
SELECT count(DISTINCT l_comment) AS comments FROM lineitem;

-- name: a08
-- Monthly active customers.
SELECT date_trunc('month', o_orderdate)::date AS month, count(DISTINCT o_custkey) AS customers, count(DISTINCT o_clerk) AS clerks, sum(o_totalprice) AS revenue
FROM orders GROUP BY 1 ORDER BY 1;

-- name: a09
-- The commonest of millions of strings.
SELECT l_comment, count(*) AS uses, sum(l_quantity) AS quantity
FROM lineitem GROUP BY l_comment ORDER BY uses DESC, l_comment LIMIT 20;

-- name: a10
-- Grouping with nearly as many groups as rows.
SELECT lines, count(*) AS triples
FROM (SELECT l_partkey, l_suppkey, extract(year FROM l_shipdate) AS year, count(*) AS lines FROM lineitem GROUP BY 1, 2, 3) t
GROUP BY lines ORDER BY lines;

-- name: a11
-- A large sorted result with wide rows.
SELECT o_orderkey, o_custkey, o_totalprice, o_clerk, o_comment FROM orders ORDER BY o_totalprice DESC, o_orderkey;

-- name: a12
-- A large sort on long strings.
SELECT o_comment, o_orderkey FROM orders ORDER BY o_comment, o_orderkey;

-- name: a13
-- The top few rows with all their columns.
SELECT * FROM lineitem ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 100;

-- name: a14
-- A deep page of a join.
SELECT c_name, o_orderkey, o_orderdate, o_comment
FROM orders JOIN customer ON c_custkey = o_custkey
ORDER BY o_orderdate DESC, c_name, o_orderkey LIMIT 50 OFFSET 20000;

-- name: a15
-- Brands that are bought together.
SELECT p.p_brand AS one, q.p_brand AS other, count(*) AS together
FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_linenumber < b.l_linenumber
JOIN part p ON p.p_partkey = a.l_partkey JOIN part q ON q.p_partkey = b.l_partkey
WHERE a.l_shipdate >= date '1997-01-01'
GROUP BY 1, 2 ORDER BY together DESC, one, other LIMIT 25;

-- name: a16
-- Orders that another follows within a month.
SELECT extract(year FROM a.o_orderdate) AS year, count(*) AS repeats, avg(b.o_totalprice - a.o_totalprice) AS change
FROM orders a JOIN orders b ON a.o_custkey = b.o_custkey AND b.o_orderdate > a.o_orderdate AND b.o_orderdate <= a.o_orderdate + 30
GROUP BY 1 ORDER BY 1;

-- name: a17
-- A join on long strings.
SELECT o_orderpriority, count(*) AS echoes
FROM orders JOIN lineitem ON o_comment = l_comment
GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- name: a18
-- Pairs that sold in two years and not in the next.
SELECT count(*) AS lapsed FROM (
    (SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate BETWEEN date '1994-01-01' AND date '1994-12-31'
     INTERSECT
     SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate BETWEEN date '1995-01-01' AND date '1995-12-31')
    EXCEPT
    SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate BETWEEN date '1996-01-01' AND date '1996-12-31') t;

-- name: a19
-- A union of strings without duplicates.
SELECT length(note) / 10 AS tens, count(*) AS notes
FROM (SELECT o_comment AS note FROM orders UNION SELECT ps_comment FROM partsupp UNION SELECT p_comment FROM part) t
GROUP BY 1 ORDER BY 1;

-- name: a20
-- A rollup over a join.
SELECT r_name, n_name, extract(year FROM o_orderdate) AS year, c_mktsegment, sum(l_extendedprice * (1 - l_discount)) AS revenue, count(*) AS lines
FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey JOIN region ON r_regionkey = n_regionkey
GROUP BY ROLLUP (r_name, n_name, extract(year FROM o_orderdate), c_mktsegment);

-- name: a21
-- A cube with a distinct count.
SELECT o_orderstatus, o_orderpriority, extract(year FROM o_orderdate) AS year, count(DISTINCT o_custkey) AS customers, avg(o_totalprice) AS mean
FROM orders GROUP BY CUBE (o_orderstatus, o_orderpriority, extract(year FROM o_orderdate));

-- name: a22
-- Cleaning text before grouping.
SELECT upper(split_part(trim(o_comment), ' ', 1)) AS word, count(*) AS uses, avg(length(replace(o_comment, ' ', ''))) AS letters
FROM orders GROUP BY 1 ORDER BY uses DESC, word LIMIT 30;

-- name: a23
-- Searching text.
SELECT l_shipmode, count(*) FILTER (WHERE l_comment ILIKE '%Express%Dep%') AS express,
       count(*) FILTER (WHERE position('ironic' IN l_comment) > 0) AS ironic, count(*) FILTER (WHERE l_comment LIKE '_ar%ly %') AS adverbs
FROM lineitem GROUP BY l_shipmode ORDER BY l_shipmode;

-- name: a24
-- Regular expressions, and text made from numbers.
SELECT regexp_replace(c_phone, '^(\d+)-(\d).*$', '\1/\2') AS area, count(*) AS customers,
       max(lower(c_mktsegment) || ':' || c_custkey::text || ':' || left(c_address, 5)) AS label
FROM customer WHERE c_comment ~ '(bold|final) (ideas|requests|deposits)' OR c_acctbal > 5000
GROUP BY 1 ORDER BY 1;

-- name: a25
-- Two years of sales side by side.
SELECT coalesce(a.l_partkey, b.l_partkey) AS part, coalesce(a.l_suppkey, b.l_suppkey) AS supplier,
       coalesce(b.sold, 0) - coalesce(a.sold, 0) AS growth
FROM (SELECT l_partkey, l_suppkey, sum(l_extendedprice) AS sold FROM lineitem WHERE extract(year FROM l_shipdate) = 1995 GROUP BY 1, 2) a
FULL JOIN (SELECT l_partkey, l_suppkey, sum(l_extendedprice) AS sold FROM lineitem WHERE extract(year FROM l_shipdate) = 1996 GROUP BY 1, 2) b
ON a.l_partkey = b.l_partkey AND a.l_suppkey = b.l_suppkey
ORDER BY growth DESC, part, supplier LIMIT 100;

-- name: a26
-- Subqueries under OR.
SELECT o_orderpriority, count(*) AS flagged
FROM orders
WHERE o_custkey IN (SELECT c_custkey FROM customer WHERE c_acctbal < 0)
   OR EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_receiptdate > l_commitdate + 100)
   OR o_totalprice > (SELECT 2 * avg(p.o_totalprice) FROM orders p WHERE p.o_custkey = orders.o_custkey)
GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- name: a27
-- Medians and statistics.
SELECT l_returnflag, l_shipmode, percentile_cont(0.5) WITHIN GROUP (ORDER BY l_extendedprice::double precision) AS median,
       stddev(l_quantity) AS spread, corr(l_quantity, l_extendedprice) AS correlation
FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2;

-- name: a28
-- Cohorts by the quarter of the first order.
WITH firsts AS (SELECT o_custkey AS customer, min(o_orderdate) AS first_day FROM orders GROUP BY o_custkey)
SELECT date_trunc('quarter', first_day)::date AS cohort, (o_orderdate - first_day) / 365 AS age,
       count(DISTINCT customer) AS active, sum(CASE WHEN extract(dow FROM o_orderdate) IN (0, 6) THEN o_totalprice ELSE 0 END) AS weekends
FROM orders JOIN firsts ON customer = o_custkey
GROUP BY 1, 2 ORDER BY 1, 2;

-- name: a29
-- Joins and grouping on sparse keys in no order.
WITH o AS (SELECT o_orderkey * 2654435761 % 1000000000039 AS id, o_custkey * 11400714819 % 999999999989 AS account FROM orders),
     l AS (SELECT l_orderkey * 2654435761 % 1000000000039 AS id, l_quantity FROM lineitem)
SELECT account, sum(l_quantity) AS quantity FROM o JOIN l USING (id)
GROUP BY account ORDER BY quantity DESC, account LIMIT 100;

-- name: a30
-- A summary of every customer, with the latest order.
SELECT c_custkey, c_name, orders, spent, latest.o_orderdate, latest.o_comment
FROM (SELECT c_custkey, c_name, count(o_orderkey) AS orders, sum(o_totalprice) AS spent
      FROM customer LEFT JOIN orders ON o_custkey = c_custkey GROUP BY c_custkey, c_name) totals
LEFT JOIN (SELECT DISTINCT ON (o_custkey) o_custkey, o_orderdate, o_comment FROM orders ORDER BY o_custkey, o_orderdate DESC, o_orderkey) latest
ON latest.o_custkey = c_custkey;
