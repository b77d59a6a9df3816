-- Queries on the TPC-DS tables in which an aggregate can go below joins.

-- name: keys
-- SPARK-23753: the whole aggregate can go below the joins along foreign keys.
SELECT c_customer_sk, c_first_name, c_last_name, s_store_sk, s_store_name, sum(ss_quantity)
FROM store_sales, date_dim, customer, store
WHERE d_date_sk = ss_sold_date_sk AND c_customer_sk = ss_customer_sk AND s_store_sk = ss_store_sk
  AND d_year BETWEEN 2000 AND 2002
GROUP BY c_customer_sk, c_first_name, c_last_name, s_store_sk, s_store_name;

-- name: chain
-- A chain of many-to-many joins: store sales to web returns by item, and those to catalog sales by customer.
SELECT ss_store_sk, count(*), sum(ss_quantity), sum(cs_quantity)
FROM store_sales, web_returns, catalog_sales
WHERE ss_item_sk = wr_item_sk AND wr_returning_customer_sk = cs_bill_customer_sk
GROUP BY ss_store_sk;
