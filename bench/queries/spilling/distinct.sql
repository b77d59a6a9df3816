SELECT l_returnflag, count(DISTINCT l_orderkey * 8 + l_linenumber) FROM lineitem GROUP BY l_returnflag ORDER BY 1
