-- Lookups by primary key on the TPC-H tables, in which planning is most of the work.

-- name: order
SELECT * FROM orders WHERE o_orderkey = 7;

-- name: line
SELECT l_quantity, l_shipdate FROM lineitem WHERE l_orderkey = 7 AND l_linenumber = 2;
