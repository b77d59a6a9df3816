CREATE TABLE dept (id integer PRIMARY KEY, name varchar(10) NOT NULL, budget decimal(8,2));
CREATE TABLE emp (id integer PRIMARY KEY, name text, dept integer REFERENCES dept, pay decimal(7,2), hired date, score real);
CREATE TABLE l (k integer, a text);
CREATE TABLE r (k bigint, b text);
INSERT INTO dept VALUES (1, 'ops', 1000), (2, 'lab', 250.5), (3, 'idle', NULL);
INSERT INTO emp VALUES (1, 'ann', 1, 100, '2019-01-31', 0.5), (2, 'bo', 1, 100, '2020-02-29', 0.1), (3, 'cy', 2, 75.25, '2020-03-01', NULL),
  (4, 'di', 2, NULL, '2021-07-04', 2), (5, NULL, NULL, 10, NULL, 1.5);
INSERT INTO l VALUES (1, 'x'), (2, 'y'), (2, 'y'), (NULL, 'z');
INSERT INTO r VALUES (2, 'p'), (3, 'q'), (NULL, 's');
CREATE VIEW paid (who) AS SELECT name, pay FROM emp WHERE pay > 50 ORDER BY pay, id DESC;
