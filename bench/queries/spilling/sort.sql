COPY (SELECT l_orderkey, l_partkey, l_extendedprice, l_shipdate, l_comment FROM lineitem ORDER BY l_extendedprice, l_orderkey, l_partkey)
TO '{temp}/sorted.parquet'
