SELECT count(*), sum(n), max(q), max(c) FROM (
    SELECT l_orderkey, l_partkey, count(*) AS n, sum(l_quantity) AS q, max(l_shipdate) AS c FROM lineitem GROUP BY l_orderkey, l_partkey) AS g
