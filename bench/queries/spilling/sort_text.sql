SELECT l_comment, l_orderkey FROM lineitem ORDER BY l_comment, l_orderkey OFFSET 17990000
