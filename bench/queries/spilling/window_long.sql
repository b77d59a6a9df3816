SELECT sum(r), max(s) FROM (
    SELECT rank() OVER w AS r, sum(l_quantity) OVER w AS s FROM lineitem WINDOW w AS (ORDER BY l_extendedprice, l_orderkey)) AS w
