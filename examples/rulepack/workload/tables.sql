-- Events and alarms at scattered times, for the band join.
CREATE TABLE events AS SELECT i AS id, i * 7919 % 1000003 AS at FROM generate_series(1::bigint, 50000) AS n(i);
CREATE TABLE alarms AS SELECT i AS id, i * 104729 % 1000003 AS at FROM generate_series(1::bigint, 5000) AS n(i);

-- Trips between the cells of a 100 by 100 grid.
CREATE TABLE trips AS
SELECT id, a % 100 AS from_x, a / 100 % 100 AS from_y, b % 100 AS via_x, b / 100 % 100 AS via_y, c % 100 AS to_x, c / 100 % 100 AS to_y
FROM (SELECT i AS id, i * i % 2000003 AS a, i * (i + 7919) % 2100001 AS b, i * (i + 104729) % 2200013 AS c
      FROM generate_series(1::bigint, 2000000) AS n(i)) AS scattered;

-- Cafes crowd into one cell in twenty, twenty to a cell. Every row and column of the grid has some,
-- so a runtime filter on x or on y alone drops nothing.
CREATE TABLE cafes AS
SELECT i AS id, i % 100 AS x, (i % 100 * 37 + i / 100 % 5 * 20) % 100 AS y FROM generate_series(1::bigint, 10000) AS n(i);
