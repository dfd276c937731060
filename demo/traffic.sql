-- What a small application would ask, for pg_stat_statements to record.
SET client_min_messages = warning;
CREATE EXTENSION IF NOT EXISTS pg_stat_statements;
SET pg_stat_statements.track_utility = off;
SET pg_stat_statements.track = none;
SELECT pg_stat_statements_reset();

SELECT string_agg(format(statement, n), ';') AS traffic
FROM (VALUES
    (100, 'SELECT c_name, c_acctbal FROM customer WHERE c_custkey = %s'),
    (60, 'SELECT o_orderkey, o_totalprice FROM orders WHERE o_custkey = %s ORDER BY o_orderdate DESC LIMIT 10'),
    (30, 'SELECT sum(o_totalprice) FROM orders WHERE o_custkey = %s AND o_orderstatus = ''O'''),
    (10, 'SELECT l_orderkey, l_quantity FROM lineitem WHERE l_partkey = %s'),
    (2, 'SELECT count(*) FROM orders WHERE o_clerk = ''Clerk#00000000%s''')
) AS traffic (calls, statement), generate_series(1, calls) AS n
\gset
RESET pg_stat_statements.track;
:traffic;
