WITH RECURSIVE w (p, q) AS (SELECT a, k + 1 FROM db.t UNION ALL SELECT p, q FROM w), v AS (TABLE t) SELECT * FROM w, v WHERE p = 'x' AND v.k IN (1, ?) LIMIT 5
