-- These follow the tables of events.sql. {dir} is a temporary folder, and both engines load the files that the later of them wrote.
CREATE TABLE loaded AS SELECT * FROM events LIMIT 0;
COPY events TO '{dir}/in.csv' (FORMAT csv, HEADER);
COPY events TO '{dir}/in.parquet' (FORMAT parquet);

-- name: write-csv
COPY events TO '{dir}/out.csv' (FORMAT csv, HEADER);
-- name: write-json
COPY events TO '{dir}/out.json' (FORMAT json);
-- name: write-parquet
COPY events TO '{dir}/out.parquet' (FORMAT parquet);
-- name: load-csv
COPY loaded FROM '{dir}/in.csv' (FORMAT csv, HEADER);
-- undo: DROP TABLE loaded; CREATE TABLE loaded AS SELECT * FROM events LIMIT 0;
-- name: load-parquet
COPY loaded FROM '{dir}/in.parquet' (FORMAT parquet);
-- undo: DROP TABLE loaded; CREATE TABLE loaded AS SELECT * FROM events LIMIT 0;
-- name: create-table-as
CREATE TABLE copied AS SELECT * FROM events WHERE latency > 10;
-- undo: DROP TABLE copied;
