SELECT sum(r), max(s) FROM (
    SELECT rank() OVER w AS r, sum(l_quantity) OVER w AS s FROM lineitem WINDOW w AS (PARTITION BY l_partkey ORDER BY l_shipdate)) AS w
