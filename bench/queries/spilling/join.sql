SELECT count(*), sum(a.l_quantity * b.l_discount), max(b.l_extendedprice), min(a.l_comment)
FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_partkey = b.l_partkey
