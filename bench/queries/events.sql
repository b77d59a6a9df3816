-- Product analytics on data that is not TPC's. A number in braces is multiplied by the scale factor.
-- The columns a to e stand for random numbers below 2^31. Cubing one gives a skewed choice.
CREATE TABLE events AS SELECT
  a * 4294967296 + b AS id,
  TIMESTAMP '2024-01-01' + (i * 7776000 / {5000000}) * INTERVAL '1 second' + (c % 1000000) * INTERVAL '1 microsecond' AS ts,
  (b % 1000003) * (b % 1000003) / 1000003 * (b % 1000003) / 1000003 * {1000000} / 1000003 * 2654435761 + 17 AS user_id,
  CASE WHEN c % 100 < 70 THEN 'view' WHEN c % 100 < 88 THEN 'click' WHEN c % 100 < 96 THEN 'cart' WHEN c % 100 < 99 THEN 'buy' ELSE 'refund' END AS kind,
  'c' || CAST((d % 211) * (d % 211) / 211 AS text) AS country,
  CASE d % 7 WHEN 0 THEN 'tablet' WHEN 1 THEN 'desktop' WHEN 2 THEN 'desktop' ELSE 'phone' END AS device,
  'https://shop' || CAST(e % 53 AS text) || '.example.com/' || CASE e % 4 WHEN 0 THEN 'search' WHEN 1 THEN 'help' ELSE 'items' END
    || '/' || CAST(a % 200003 AS text) || '?utm_source=Source' || CAST(d % 29 AS text) || '&session=' || CAST(b AS text) AS url,
  CASE WHEN e % 5 <> 0 THEN CAST(a % 1000003 AS double precision) / 997 END AS amount,
  CAST((e % 3001) * (e % 3001) / 3001 AS integer) AS latency
FROM (SELECT i, ((i * 64109 % 2147483629) * (i % 46337 + 104730) % 2147483647) AS a, ((i * 79947 % 2147483629) * (i % 46337 + 104731) % 2147483647) AS b,
  ((i * 95785 % 2147483629) * (i % 46337 + 104732) % 2147483647) AS c, ((i * 111623 % 2147483629) * (i % 46337 + 104733) % 2147483647) AS d,
  ((i * 127461 % 2147483629) * (i % 46337 + 104734) % 2147483647) AS e FROM generate_series(CAST(1 AS bigint), {5000000}) g(i)) s;

CREATE TABLE users AS SELECT i * 2654435761 + 17 AS user_id, DATE '2022-01-01' + CAST(i * 7919 % 800 AS integer) AS joined,
  'User.' || CAST(i AS text) || '@mail' || CAST(i % 40 AS text) || '.example' AS email
FROM generate_series(CAST(0 AS bigint), {1000000}) g(i);

CREATE TABLE campaigns AS SELECT i AS campaign, TIMESTAMP '2024-01-01' + i * INTERVAL '65 minutes' AS starts,
  TIMESTAMP '2024-01-01' + (i * 65 + 20 + i * 7919 % 90) * INTERVAL '1 minute' AS ends
FROM generate_series(CAST(0 AS bigint), 1999) g(i);

CREATE TABLE subscriptions AS SELECT i / 3 * 2654435761 + 17 AS user_id, 'plan' || CAST(i * 7919 % 4 AS text) AS plan,
  TIMESTAMP '2024-01-01' + (i % 3 * 30) * INTERVAL '1 day' AS starts, TIMESTAMP '2024-01-01' + (i % 3 * 30 + 5 + i * 31 % 25) * INTERVAL '1 day' AS ends
FROM generate_series(CAST(0 AS bigint), {600000}) g(i);

CREATE TABLE follows AS SELECT DISTINCT a % {200000} AS source, (b % 1000003) * (b % 1000003) / 1000003 * (b % 1000003) / 1000003 * {200000} / 1000003 AS target
FROM (SELECT ((i * 143299 % 2147483629) * (i % 46337 + 104735) % 2147483647) AS a, ((i * 159137 % 2147483629) * (i % 46337 + 104736) % 2147483647) AS b
  FROM generate_series(CAST(1 AS bigint), {1000000}) g(i)) s;

-- name: top-users
SELECT user_id, count(*) AS n FROM events GROUP BY user_id ORDER BY n DESC, user_id LIMIT 20;
-- name: top-urls
SELECT url, count(*) AS n FROM events GROUP BY url ORDER BY n DESC, url LIMIT 20;
-- name: top-user-kinds
SELECT user_id, kind, count(*) AS n, max(amount) FROM events GROUP BY user_id, kind ORDER BY n DESC, user_id, kind LIMIT 20;
-- name: top-countries
SELECT country, device, count(*) AS n, max(latency), round(CAST(avg(amount) AS decimal(12,4)), 1) FROM events GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 20;
-- name: duplicate-ids
SELECT count(*) FROM (SELECT id FROM events GROUP BY id HAVING count(*) > 1) d;
-- name: distinct-users
SELECT count(DISTINCT user_id) FROM events;
-- name: distinct-urls
SELECT count(DISTINCT url) FROM events WHERE kind <> 'view';
-- name: distinct-by-country
SELECT country, count(DISTINCT user_id) FROM events GROUP BY country ORDER BY country;
-- name: daily-users
SELECT CAST(ts AS date) AS day, count(DISTINCT user_id), count(*) FROM events GROUP BY 1 ORDER BY 1;
-- name: hourly
SELECT date_trunc('hour', ts) AS hour, count(*), max(amount) FROM events GROUP BY 1 ORDER BY 1;
-- name: weekly-kinds
SELECT date_trunc('week', ts) AS week, kind, count(*) FROM events GROUP BY 1, 2 ORDER BY 1, 2;
-- name: heat-map
SELECT extract(dow FROM ts) AS weekday, extract(hour FROM ts) AS hour, count(*) FROM events GROUP BY 1, 2 ORDER BY 1, 2;
-- name: shifted-days
SELECT CAST(ts + INTERVAL '5 hours 30 minutes' AS date) AS day, sum(latency) FROM events GROUP BY 1 ORDER BY 1;
-- name: five-minutes
SELECT floor(extract(epoch FROM ts) / 300) AS bucket, count(*) AS n FROM events GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
-- name: last-week
SELECT kind, count(*) FROM events WHERE ts >= TIMESTAMP '2024-03-31' - INTERVAL '7 days' GROUP BY kind ORDER BY kind;
-- name: latency-percentiles
SELECT device, percentile_cont(0.5) WITHIN GROUP (ORDER BY latency), percentile_cont(0.99) WITHIN GROUP (ORDER BY latency) FROM events GROUP BY 1 ORDER BY 1;
-- name: median-amounts
SELECT country, median(amount) FROM events GROUP BY 1 ORDER BY 1;
-- name: correlation
SELECT country, corr(amount, latency), stddev_samp(amount) FROM events GROUP BY 1 ORDER BY 1;
-- name: histogram
SELECT round(CAST(amount AS decimal(10,2)), -1) AS bucket, count(*) FROM events GROUP BY 1 ORDER BY 1;
-- name: sessions
SELECT count(*) FROM (SELECT ts - lag(ts) OVER (PARTITION BY user_id ORDER BY ts) AS gap FROM events) g WHERE gap IS NULL OR gap > INTERVAL '30 minutes';
-- name: session-lengths
WITH marked AS (SELECT user_id, ts, CASE WHEN ts > lag(ts) OVER (PARTITION BY user_id ORDER BY ts) + INTERVAL '1 day' THEN 1 ELSE 0 END AS fresh FROM events),
numbered AS (SELECT user_id, sum(fresh) OVER (PARTITION BY user_id ORDER BY ts) AS visit FROM marked)
SELECT least(n, 20), count(*) FROM (SELECT count(*) AS n FROM numbered GROUP BY user_id, visit) v GROUP BY 1 ORDER BY 1;
-- name: latest-event
SELECT kind, count(*) FROM (SELECT kind, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, id) AS n FROM events) e WHERE n = 1 GROUP BY 1 ORDER BY 1;
-- name: transitions
SELECT kind, following, count(*) FROM (SELECT kind, lead(kind) OVER (PARTITION BY user_id ORDER BY ts, id) AS following FROM events) e GROUP BY 1, 2 ORDER BY 1, 2;
-- name: moving-median
SELECT sum(m) FROM (SELECT median(latency) OVER (PARTITION BY country ORDER BY ts, id ROWS 200 PRECEDING) AS m FROM events WHERE kind = 'click') e;
-- name: funnel
SELECT count(viewed), count(*) FILTER (WHERE carted > viewed), count(*) FILTER (WHERE bought > carted AND carted > viewed)
FROM (SELECT min(ts) FILTER (WHERE kind = 'view') AS viewed, min(ts) FILTER (WHERE kind = 'cart') AS carted, max(ts) FILTER (WHERE kind = 'buy') AS bought
  FROM events GROUP BY user_id) u;
-- name: conversion
SELECT count(*) FROM events c WHERE kind = 'cart' AND EXISTS
  (SELECT 1 FROM events b WHERE b.kind = 'buy' AND b.user_id = c.user_id AND b.ts BETWEEN c.ts AND c.ts + INTERVAL '1 day');
-- name: retention
SELECT date_trunc('month', CAST(joined AS timestamp)) AS cohort, extract(month FROM ts) AS month, count(DISTINCT user_id)
FROM events JOIN users USING (user_id) GROUP BY 1, 2 ORDER BY 1, 2;
-- name: churned
SELECT count(*) FROM users u WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.user_id AND ts >= TIMESTAMP '2024-03-01');
-- name: hosts
SELECT split_part(url, '/', 3) AS host, count(*) FROM events GROUP BY 1 ORDER BY 1;
-- name: sources
SELECT lower(split_part(split_part(url, 'utm_source=', 2), '&', 1)) AS source, count(*) FROM events GROUP BY 1 ORDER BY 1;
-- name: sections
SELECT regexp_replace(url, '^https://[^/]+/([a-z]+)/.*$', '\1') AS section, count(*) FROM events WHERE kind <> 'view' GROUP BY 1 ORDER BY 1;
-- name: paths
SELECT left(url, position('?' IN url) - 1) AS path, count(*) AS n FROM events WHERE kind = 'buy' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
-- name: search
SELECT count(*) FILTER (WHERE url LIKE '%/search/%Source7&%'), count(*) FILTER (WHERE url ILIKE '%SOURCE1_&%') FROM events;
-- name: anonymized
SELECT left(md5(concat_ws(':', country, user_id)), 2) AS shard, max(length(replace(url, 'example.com', 'x'))) FROM events WHERE kind = 'click' GROUP BY 1 ORDER BY 1;
-- name: mail-domains
SELECT substring(email, strpos(email, '@') + 1) AS domain, count(*) FROM events JOIN users USING (user_id) WHERE kind = 'buy' GROUP BY 1 ORDER BY 1;
-- name: campaigns
SELECT campaign, count(*) AS n FROM events JOIN campaigns ON ts >= starts AND ts < ends GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
-- name: plans
SELECT plan, count(*), sum(latency) FROM events e LEFT JOIN subscriptions s ON s.user_id = e.user_id AND ts BETWEEN starts AND ends GROUP BY 1 ORDER BY 1;
-- name: two-hops
SELECT a.source, count(*) AS n FROM follows a JOIN follows b ON b.source = a.target GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10;
-- name: triangles
SELECT count(*) FROM follows a JOIN follows b ON b.source = a.target JOIN follows c ON c.source = b.target AND c.target = a.source;
-- name: reach
WITH RECURSIVE reached(node) AS (SELECT CAST(1 AS bigint) UNION SELECT target FROM reached JOIN follows ON source = node) SELECT count(*) FROM reached;
