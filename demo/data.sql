-- A wholesaler's books, filled by tpchgen-cli, which fixes the order of the columns.
-- Some useful indexes are left out on purpose, so that there is something to find.
BEGIN;

CREATE TABLE region (r_regionkey int, r_name text, r_comment text);
CREATE TABLE nation (n_nationkey int, n_name text, n_regionkey int, n_comment text);
CREATE TABLE supplier (
    s_suppkey int, s_name text, s_address text, s_nationkey int, s_phone text,
    s_acctbal numeric(12, 2), s_comment text
);
CREATE TABLE part (
    p_partkey int, p_name text, p_mfgr text, p_brand text, p_type text, p_size int,
    p_container text, p_retailprice numeric(12, 2), p_comment text
);
CREATE TABLE partsupp (
    ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost numeric(12, 2), ps_comment text
);
CREATE TABLE customer (
    c_custkey int, c_name text, c_address text, c_nationkey int, c_phone text,
    c_acctbal numeric(12, 2), c_mktsegment text, c_comment text
);
CREATE TABLE orders (
    o_orderkey int, o_custkey int, o_orderstatus text, o_totalprice numeric(12, 2),
    o_orderdate date, o_orderpriority text, o_clerk text, o_shippriority int, o_comment text
);
CREATE TABLE lineitem (
    l_orderkey int, l_partkey int, l_suppkey int, l_linenumber int, l_quantity numeric(12, 2),
    l_extendedprice numeric(12, 2), l_discount numeric(12, 2), l_tax numeric(12, 2),
    l_returnflag text, l_linestatus text, l_shipdate date, l_commitdate date, l_receiptdate date,
    l_shipinstruct text, l_shipmode text, l_comment text
);

\copy region FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T region --stdout' CSV HEADER
\copy nation FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T nation --stdout' CSV HEADER
\copy supplier FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T supplier --stdout' CSV HEADER
\copy part FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T part --stdout' CSV HEADER
\copy partsupp FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T partsupp --stdout' CSV HEADER
\copy customer FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T customer --stdout' CSV HEADER
\copy orders FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T orders --stdout' CSV HEADER
\copy lineitem FROM PROGRAM '.venv/bin/tpchgen-cli csv -s 0.05 -T lineitem --stdout' CSV HEADER

ALTER TABLE region ADD PRIMARY KEY (r_regionkey);
ALTER TABLE nation ADD PRIMARY KEY (n_nationkey);
ALTER TABLE supplier ADD PRIMARY KEY (s_suppkey);
ALTER TABLE part ADD PRIMARY KEY (p_partkey);
ALTER TABLE partsupp ADD PRIMARY KEY (ps_partkey, ps_suppkey);
ALTER TABLE customer ADD PRIMARY KEY (c_custkey);
ALTER TABLE orders ADD PRIMARY KEY (o_orderkey);
ALTER TABLE lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber);

COMMIT;
VACUUM ANALYZE;
