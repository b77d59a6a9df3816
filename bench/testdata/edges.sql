-- Tables, then expressions over edge, then whole queries, on which SQL's dialects tend to differ.
CREATE TABLE edge (id integer PRIMARY KEY, i integer, h smallint, b bigint, d decimal(9,3), f double precision, r real, s text, e date, t timestamp, p boolean, y bytea);
INSERT INTO edge VALUES
  (1, 7, 2, 5000000000, 2.5, 2.5, 0.5, 'a', '2020-01-31', '2020-01-31 12:34:56.789', true, '\x00ff'),
  (2, -7, -2, -3, -2.5, -2.5, -1.25, 'B', '2020-02-29', '1969-12-31 23:59:59.5', false, '\x61'),
  (3, 0, 0, 0, 0, 0, 0, '', '1999-12-31', '2021-01-03', NULL, '\x'),
  (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, 2, 32000, 9, 1234.567, 3.5, 16, ' é%_\ it''s ', '2021-01-03', '2024-12-30 00:00:01', true, '\xff'),
  (6, 2, 3, 9, 0.125, 0.125, 2, 'ab,b,C', '2024-12-30', '2020-02-29 01:02:03', false, '\x6162');
CREATE TABLE "Odd `name""" ("select" integer, "Two words" text, "a.b" integer, anti integer);
INSERT INTO "Odd `name""" VALUES (1, 'x', 2, 3), (2, NULL, NULL, 4), (7, 'Y', 2, NULL);

-- expressions
i / 2; i / (-2); i % 3; i % (-3); h / 2; b / 2; 7 / nullif(i, 0); d / 3; d / nullif(i, 0); d % 2; f / 4; r / 2; r * r; r + i; h + 1; h * 2; b * 2; d * d; d + i; -i; - (-d); i - (-1)
abs(i); abs(d); sign(i); sign(d); sign(f); mod(i, 4); mod(d, 2); f % 2; div(d, 2); gcd(i, 4); lcm(i, 4); i & 6; i | 1; i # 3; ~i; i << 2; i >> 1; b >> 1
round(d); round(d, 2); round(d, -1); round(f); round(f, 2); round(i); trunc(d); trunc(d, 1); trunc(f); trunc(f, 1); floor(d); ceil(d); floor(f); ceil(f); floor(i); floor(r)
power(f, 2); 2 ^ i; sqrt(abs(f)); cbrt(f); exp(f); ln(abs(f) + 1); log(abs(f) + 1); log(2, abs(f) + 1); log2(abs(f) + 1); sin(f); atan2(f, 2); degrees(f); tanh(f); width_bucket(f, 0, 4, 2)
CAST(d AS integer); CAST(f AS integer); CAST(r AS bigint); CAST(d AS decimal(9,1)); CAST(f AS decimal(9,2)); CAST(i AS decimal(12,2)); CAST(d AS float); CAST(d AS real); CAST(p AS integer); CAST(i AS boolean)
CAST(i AS text); CAST(d AS text); CAST(d * d AS text); CAST(p AS text); CAST(e AS text); CAST(t AS text); CAST(f AS text); CAST(s AS varchar(2)); CAST(t AS date); CAST(e AS timestamp); CAST(CAST(i AS text) AS integer)
s < 'a'; s >= 'B'; s BETWEEN 'A' AND 'Z'; greatest(s, 'C'); least(i, h, 1); greatest(d, 1); nullif(s, 'a'); coalesce(s, 'none'); s || i; s || NULL; concat(s, i, NULL); concat(s, p); concat(d, e); concat(t, f); concat_ws('-', s, NULL, i)
length(s); octet_length(s); bit_length(s); upper(s); lower(s); initcap(left(s, 4)); reverse(s); ascii(s); chr(233); md5(s); to_hex(abs(i)); to_hex(i); repeat(s, 2); repeat(s, -1); replace(s, 'b', 'xx'); replace(s, '', 'x'); translate(s, 'ab', 'b')
substring(s, 2); substring(s, 0, 2); substring(s, -1, 3); substring(s, i); substring(s, i, 2); left(s, 1); left(s, -1); right(s, 2); right(s, -1); right(s, i); lpad(s, 4, 'xy'); rpad(s, 3); lpad(s, 1); lpad(s, 4, ''); overlay(s PLACING 'x' FROM 2)
trim(s); btrim(s, 'a '); ltrim(s); ltrim(s, 'ab'); rtrim(s, 'C,'); strpos(s, 'b'); strpos(s, ''); starts_with(s, 'a'); split_part(s, ',', 2); split_part(s, ',', -1); split_part(s, '', 1); format('%s!', s)
s LIKE 'a%'; s LIKE '%\%%'; s LIKE '%\\%'; s LIKE '\a'; s LIKE s; s ILIKE 'b'; s ILIKE '%É%'; s LIKE '%!_%' ESCAPE '!'; s SIMILAR TO '(a|B)%'; s ~ '^a.'; s ~* 'b$'; regexp_replace(s, 'b', 'x', 'g'); regexp_count(s, 'b')
'it''s'; E'back\\slash\nline'; '${x} $1x :p2'; '/*+ no */ -- hint'; 'é😀'; 1e300; 'NaN'::float; '-Infinity'::float; 0.1::real; -2147483648; 9223372036854775807; 12345678901234567890.123; DATE '0044-03-15'; TIMESTAMP '2020-01-01 00:00:00.000001'; '\x00ff'::bytea; NULL
e + 1; e - i; e - DATE '2020-01-01'; e + INTERVAL '1 month'; t - INTERVAL '1 year 2 days 3 hours'; t - TIMESTAMP '2020-01-01'; e < t; date_trunc('month', e); date_trunc('week', t); date_trunc('quarter', t); date_trunc('hour', t); date_trunc('decade', t); make_date(2020, 2, id); to_char(t, 'YYYY Mon')
extract(year FROM e); extract(quarter FROM e); extract(week FROM e); extract(isoyear FROM e); extract(dow FROM e); extract(isodow FROM e); extract(doy FROM e); extract(century FROM e); extract(decade FROM e); extract(hour FROM t); extract(second FROM t); extract(millisecond FROM t); extract(microsecond FROM t); extract(epoch FROM t); extract(epoch FROM e); date_part('day', t)
length(y); y || y; y < '\x62'; sha256(y); md5(y); encode(y, 'hex'); p IS NOT TRUE; p = (i > 0); p < true; i IN (2, NULL); i NOT IN (2, 7); i IS DISTINCT FROM h; (i, h) < (2, 5); i <> 0 AND 14 / i > 1; i = 0 OR 14 / i > 1; CASE WHEN i <> 0 THEN 14 / i END
round(d / 2, 3); round((i + 2.01) / 2, 2); round(d / -2, 3); round(b / 7.0, -1); floor((i + 0.3) / 0.1); ceil(d / 0.5); ceil(-d / 0.7); trunc(d / 3, 4); trunc(d / 3); CAST(d / 5 AS integer); CAST(d / 2 AS decimal(20,3)); CAST(i / 3.0 AS decimal(30,12)); round(CAST(i AS numeric) / 8, 2); CAST(round(d / 4, 2) AS text); CAST(b AS numeric) + 1; CAST(d AS numeric) % 2; d / 4 * 2; CAST(f AS numeric)
CAST(t AS timestamptz); CAST(e AS timestamptz); t AT TIME ZONE 'America/New_York'; t AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Kolkata'; t AT TIME ZONE 'PST'; CAST(t AS timestamptz) + INTERVAL '1 month'; CAST(t AS timestamptz) - TIMESTAMPTZ '2020-01-01 00:00+02'; CAST(t AS timestamptz) < now(); CAST(CAST(t AS timestamptz) AS text); date_trunc('day', CAST(t AS timestamptz), 'Asia/Tokyo'); extract(hour FROM t AT TIME ZONE 'Europe/Paris'); extract(epoch FROM CAST(t AS timestamptz)); CAST(t AS timestamp(1)); to_timestamp(f); to_char(e, 'YYYY-MM')
CAST(t AS time); CAST(t AS time) < '10:00'; CAST(t AS time) + INTERVAL '13 hours'; CAST(t AS time) - TIME '01:00'; e + TIME '9:30'; extract(minute FROM CAST(t AS time)); CAST(md5(s) AS uuid); CAST(md5(s) AS uuid) < '80000000-0000-0000-0000-000000000000'; CAST(s AS char(3)) = 'a  '; s ~ '^\s*\w'; s ~ '\mit\M'; s SIMILAR TO '[[:alnum:]_]%'

-- queries
SELECT p, round(avg(d), 3), CAST(avg(i) AS integer), floor(avg(d)), round(sum(d) / count(*), 3) FROM edge GROUP BY ROLLUP (p) ORDER BY 1, 2;
SELECT id, round(avg(d) OVER (ORDER BY id ROWS 1 PRECEDING), 3) FROM edge;
SELECT round(a, 3) FROM (SELECT p, avg(d) AS a FROM edge GROUP BY p ORDER BY a LIMIT 2) top;
SELECT "select", "Two words" AS "from", "a.b" AS "Mixed Case", anti FROM "Odd `name""" AS "group" WHERE "select" > 0;
SELECT id, i FROM edge ORDER BY i, id LIMIT 5;
SELECT id, i FROM edge ORDER BY i DESC, id LIMIT 2;
SELECT s FROM edge ORDER BY s NULLS FIRST;
SELECT s, rank() OVER (ORDER BY s DESC), upper(min(s) OVER ()) FROM edge;
SELECT min(s), max(s), upper(max(s)), min(p), max(y), min(e), max(t), bool_and(p), bit_or(i) FROM edge;
SELECT avg(i), avg(h), avg(b), avg(d), avg(f), avg(r), avg(DISTINCT i), sum(i), sum(h), sum(b), sum(d), sum(r), sum(i) / count(i), sum(b) / 2 FROM edge;
SELECT count(*), sum(i), avg(i), count(DISTINCT (i, b)), stddev(i), var_pop(d), covar_samp(i, f), regr_count(i, f) FROM edge WHERE id > 100;
SELECT p, count(DISTINCT (i, b)), stddev(i), var_pop(d), covar_samp(i, f), regr_sxx(i, f), count(*) FILTER (WHERE i > 0), median(i) FROM edge GROUP BY p;
SELECT string_agg(s, '|' ORDER BY s DESC), string_agg(DISTINCT s, ',' ORDER BY s), string_agg(s, '' ORDER BY i, id) FROM edge;
SELECT id FROM edge WHERE i NOT IN (SELECT "a.b" FROM "Odd `name""");
SELECT id FROM edge WHERE i NOT IN (SELECT "select" FROM "Odd `name""");
SELECT id FROM edge WHERE i NOT IN (SELECT anti FROM "Odd `name""" WHERE anti > 100);
SELECT id FROM edge WHERE (i, h) NOT IN (SELECT "a.b", anti FROM "Odd `name""");
SELECT id, i IN (SELECT "a.b" FROM "Odd `name"""), i NOT IN (SELECT anti FROM "Odd `name""" WHERE "select" = id), i > ALL (SELECT anti FROM "Odd `name""") FROM edge;
SELECT id, (SELECT anti FROM "Odd `name""" WHERE "select" = id), (SELECT count(*) FROM "Odd `name""" WHERE "a.b" = i) FROM edge;
SELECT p, i, grouping(p, i), count(*), sum(i) FROM edge GROUP BY CUBE (p, i);
SELECT p, count(*) FROM edge WHERE id > 100 GROUP BY ROLLUP (p);
SELECT p, count(*) FROM edge GROUP BY GROUPING SETS (p, p, ());
SELECT a.id, o.anti FROM edge a FULL JOIN "Odd `name""" o ON a.id < o."select" - 4;
SELECT i FROM edge EXCEPT ALL SELECT "select" FROM "Odd `name""";
SELECT i FROM edge INTERSECT SELECT "a.b" FROM "Odd `name""";
SELECT DISTINCT ON (p) p, id FROM edge ORDER BY p, id DESC;
SELECT id, sum(i) OVER (ORDER BY id ROWS 1 PRECEDING), count(*) OVER (ORDER BY i RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING), lag(s, 1, 'x') OVER (ORDER BY id), nth_value(i, 2) OVER (ORDER BY id), ntile(4) OVER (ORDER BY id), avg(i) FILTER (WHERE p) OVER () FROM edge;
SELECT id, count(*) OVER (ORDER BY d RANGE 0.5 PRECEDING), count(*) OVER (ORDER BY f DESC RANGE 2.5 PRECEDING) FROM edge;
WITH w AS (SELECT i, count(*) AS n FROM edge GROUP BY i) SELECT a.i, b.n FROM w a JOIN w b ON a.i IS NOT DISTINCT FROM b.i ORDER BY 1 OFFSET 1;
SELECT id, lag(i::numeric, 1, 1.5::numeric) OVER (ORDER BY id), lead(d::numeric, 2, 1 / 3.0) OVER (ORDER BY id) FROM edge;
SELECT (SELECT count(*) FROM edge WHERE i > 0), (SELECT sum(d) FROM edge WHERE i < 0), (SELECT count(DISTINCT s) FROM edge WHERE p), (SELECT max(s) FROM edge WHERE id > 99);
SELECT x, rank() OVER (ORDER BY x / y) FROM (VALUES (0.10::decimal(5,2), 0.30::decimal(5,2)), (1.00, 3.00), (0.70, 2.10), (1.10, 3.30)) AS v (x, y);
