SELECT count(*), max(n) FROM (SELECT l_comment, count(*) AS n FROM lineitem GROUP BY l_comment) AS g
