-- Joins on the TPC-H tables that a hash table alone serves badly.

-- name: range
SELECT s_nationkey, count(*) FROM orders JOIN supplier ON o_totalprice BETWEEN s_suppkey * 50 AND s_suppkey * 50 + 39 GROUP BY s_nationkey;

-- name: range-left
SELECT s_nationkey, count(*) FROM orders LEFT JOIN supplier ON o_totalprice BETWEEN s_suppkey * 50 AND s_suppkey * 50 + 39 GROUP BY s_nationkey;

-- name: range-full
SELECT count(c_custkey), count(s_suppkey), count(*) FROM customer FULL JOIN supplier ON c_acctbal BETWEEN s_acctbal AND s_acctbal + 0.25;

-- name: range-semi
SELECT count(*) FROM customer WHERE EXISTS (SELECT * FROM supplier WHERE c_acctbal BETWEEN s_acctbal AND s_acctbal + 0.25);

-- name: range-anti
SELECT count(*) FROM customer WHERE NOT EXISTS (SELECT * FROM supplier WHERE c_acctbal BETWEEN s_acctbal AND s_acctbal + 0.25);

-- name: band
SELECT count(*), sum(c_custkey - s_suppkey) FROM customer JOIN supplier ON s_acctbal BETWEEN c_acctbal - 1 AND c_acctbal + 1;

-- name: band-keyed
SELECT count(*), sum(c_custkey - s_suppkey)
FROM customer JOIN supplier ON c_nationkey = s_nationkey AND s_acctbal BETWEEN c_acctbal - 20 AND c_acctbal + 20;

-- name: overlap
SELECT count(*), sum(p_size) FROM orders JOIN part ON o_orderkey <= p_partkey * 30 + p_size AND p_partkey * 30 <= o_orderkey + o_custkey % 20;

-- name: overlap-keyed
SELECT count(*), sum(p_size) FROM customer JOIN part
  ON c_nationkey = p_size AND c_custkey <= p_partkey + 40 AND p_partkey <= c_custkey + c_nationkey AND c_mktsegment = 'BUILDING';

-- name: as-of
SELECT sum((SELECT max(s_acctbal) FROM supplier WHERE s_acctbal <= c_acctbal)) FROM customer WHERE c_nationkey < 3;

-- name: as-of-keyed
-- Each urgent order's price, less that of the same customer's order before it.
SELECT count(*), sum(o.o_totalprice - earlier.o_totalprice)
FROM orders o, LATERAL (SELECT o_totalprice FROM orders p WHERE p.o_custkey = o.o_custkey AND p.o_orderdate < o.o_orderdate
                        ORDER BY p.o_orderdate DESC, p.o_orderkey LIMIT 1) earlier
WHERE o.o_orderpriority = '1-URGENT';

-- name: null-safe
SELECT count(*), sum(o_totalprice)
FROM (SELECT nullif(o_custkey, 7) AS buyer, o_totalprice FROM orders) o
JOIN (SELECT nullif(c_custkey, 7) AS id FROM customer) c ON buyer = id OR (buyer IS NULL AND id IS NULL);

-- name: triangles
-- The graph is skewed: low vertices have the most edges.
WITH edge AS (SELECT CAST(p_partkey AS bigint) * 7919 % (1 + p_partkey % 5003) AS src,
                     CAST(p_partkey AS bigint) * 104729 % (1 + p_partkey % 4999) AS dst FROM part)
SELECT count(*) FROM edge a JOIN edge b ON a.dst = b.src JOIN edge c ON b.dst = c.src AND c.dst = a.src;
