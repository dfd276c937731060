-- psql echoes each statement, then prints its narration.
\set ECHO queries
\pset format aligned
\pset tuples_only off
\pset footer off

\echo '-- Which Japanese customers have spent the most? First the plan alone.'
\echo
EXPLAIN (NARRATE)
SELECT c_name, sum(o_totalprice) AS spent
FROM customer JOIN nation ON n_nationkey = c_nationkey JOIN orders ON o_custkey = c_custkey
WHERE n_name = 'JAPAN'
GROUP BY c_name ORDER BY spent DESC LIMIT 5;

\echo '-- Which urgent orders of one month arrived late? ANALYZE runs the query and times each step.'
\echo
EXPLAIN (ANALYZE, NARRATE)
SELECT l_shipmode, count(*) AS late
FROM orders JOIN lineitem ON l_orderkey = o_orderkey
WHERE o_orderpriority = '1-URGENT' AND o_orderdate BETWEEN '1996-03-01' AND '1996-03-31'
  AND l_receiptdate > l_commitdate
GROUP BY l_shipmode ORDER BY late DESC;

\echo '-- When did these customers last order? This one is slower than it needs to be.'
\echo
EXPLAIN (ANALYZE, NARRATE)
SELECT c_name, (SELECT max(o_orderdate) FROM orders WHERE o_custkey = c_custkey) AS last_order
FROM customer
WHERE c_acctbal > 9950;
