# Queries that look like one of the slow ones and deserve no finding (model-labelled).
#
# saved    The codes in EXPLAIN's plain text, where only the catalog shows that all is well.

- id: like_missing_index_but_keeps_a_fifth
  setup: CREATE TABLE t AS SELECT g, g % 5 AS k FROM generate_series(1, 50000) g; ANALYZE t
  query: SELECT sum(g) FROM t WHERE k = 1

- id: like_missing_index_but_compares_two_columns
  setup: CREATE TABLE t AS SELECT g, g % 5 AS k, g % 9 AS j FROM generate_series(1, 50000) g; ANALYZE t
  query: SELECT * FROM t WHERE k = 1 AND g < j

- id: like_missing_index_but_random
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 50000) g; ANALYZE t
  query: SELECT * FROM t WHERE g = (random() * 50000)::int

- id: like_missing_index_but_every_row_is_returned
  setup: |-
    CREATE TABLE big AS SELECT g AS id FROM generate_series(1, 50000) g;
    CREATE TABLE few AS SELECT g AS id FROM generate_series(1, 5) g;
    ANALYZE big, few
  query: SELECT count(*), count(few.id) FROM big LEFT JOIN few USING (id)

- id: like_index_defeated_but_the_expression_is_indexed
  setup: |-
    CREATE TABLE t AS SELECT 'U' || g AS mail FROM generate_series(1, 30000) g;
    CREATE INDEX ON t (mail); CREATE INDEX ON t (lower(mail)); ANALYZE t
  query: SELECT * FROM t WHERE lower(mail) = 'u5'

- id: like_index_defeated_but_keeps_half
  setup: |-
    CREATE TABLE t AS SELECT date '2023-01-01' + g % 730 AS day FROM generate_series(1, 40000) g;
    CREATE INDEX ON t (day); ANALYZE t
  query: SELECT count(*) FROM t WHERE extract(year FROM day) = 2024

- id: like_index_filter_but_few_rows_a_lookup
  setup: |-
    CREATE TABLE lines AS SELECT g / 4 AS order_id, g % 97 AS flag FROM generate_series(1, 40000) g;
    CREATE INDEX ON lines (order_id); ANALYZE lines
  query: SELECT (SELECT count(*) FROM lines WHERE order_id = o AND flag = 1) FROM generate_series(1, 5000) o

- id: like_stale_statistics_but_harmless
  setup: |-
    CREATE TABLE fresh WITH (autovacuum_enabled = off) AS SELECT g AS id, 1 AS batch FROM generate_series(1, 3000) g;
    CREATE TABLE parts AS SELECT g AS id FROM generate_series(1, 50000) g;
    ALTER TABLE parts ADD PRIMARY KEY (id); ANALYZE fresh, parts;
    INSERT INTO fresh SELECT g, 2 FROM generate_series(1, 3000) g
  query: SELECT * FROM fresh JOIN parts USING (id) WHERE batch = 2

- id: like_correlated_columns_but_only_counted
  setup: CREATE TABLE t AS SELECT g % 20 AS a, g % 20 AS b FROM generate_series(1, 40000) g; ANALYZE t
  query: SELECT count(*) FROM t WHERE a = 1 AND b = 1

- id: like_sort_spill_but_in_memory
  setup: CREATE TABLE t AS SELECT g * 31 % 10007 AS k FROM generate_series(1, 40000) g; ANALYZE t
  query: SELECT * FROM t ORDER BY k

- id: like_hash_spill_but_one_batch
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 30000) g; ANALYZE t
  query: SELECT count(*) FROM t a JOIN t b USING (g)

- id: like_lossy_bitmap_but_brin
  setup: |-
    CREATE TABLE t AS SELECT g FROM generate_series(1, 90000) g;
    CREATE INDEX ON t USING brin (g); ANALYZE t; SET enable_seqscan = off
  query: SELECT * FROM t WHERE g BETWEEN 100 AND 200

- id: like_heap_fetches_but_few
  setup: |-
    CREATE TABLE t WITH (autovacuum_enabled = off) AS SELECT g FROM generate_series(1, 40000) g;
    CREATE INDEX ON t (g); ANALYZE t
  query: SELECT count(*) FROM t WHERE g < 2000

- id: like_nested_loop_blowup_but_five_bands
  setup: |-
    CREATE TABLE bands AS SELECT g * 10000 AS low, g * 10000 + 9999 AS high FROM generate_series(0, 4) g;
    CREATE TABLE t AS SELECT g FROM generate_series(1, 49000) g; ANALYZE bands, t
  query: SELECT low, count(*) FROM t JOIN bands ON g BETWEEN low AND high GROUP BY low

- id: like_repeated_subplan_but_one_indexed_row_each
  setup: |-
    CREATE TABLE t AS SELECT g, g % 7 AS v FROM generate_series(1, 5000) g;
    CREATE INDEX ON t (g); ANALYZE t
  query: SELECT (SELECT v FROM t WHERE t.g = o.g + 1) FROM t o

- id: like_not_in_subquery_but_hashed
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 20000) g; ANALYZE t
  query: SELECT * FROM t WHERE g NOT IN (SELECT g * 2 FROM t)

- id: like_large_offset_but_the_third_page
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 40000) g; CREATE INDEX ON t (g); ANALYZE t
  query: SELECT * FROM t ORDER BY g LIMIT 20 OFFSET 40

- id: like_sort_for_limit_but_of_groups
  setup: CREATE TABLE t AS SELECT g % 25000 AS k, g FROM generate_series(1, 50000) g; ANALYZE t
  query: SELECT k, sum(g) FROM t GROUP BY k ORDER BY 2 DESC LIMIT 10

- id: like_no_partition_pruning_but_all_have_rows
  setup: |-
    CREATE TABLE t (at timestamp) PARTITION BY RANGE (at);
    DO $$ BEGIN FOR m IN 1..4 LOOP
      EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%L) TO (%L)',
                     m, make_date(2024, m, 1), make_date(2024, m + 1, 1));
    END LOOP; END $$;
    INSERT INTO t SELECT timestamp '2024-01-01' + g * interval '4 minutes' FROM generate_series(1, 40000) g;
    ANALYZE t
  query: SELECT count(*) FROM t WHERE extract(dow FROM at) = 0

- id: like_cross_join_but_with_one_row
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 110000) g; ANALYZE t
  query: SELECT sum(g / total) FROM t, (SELECT sum(g) AS total FROM t) s

- id: like_cross_join_but_joined_on_one_value
  setup: CREATE TABLE t AS SELECT g, g % 2 AS k FROM generate_series(1, 800) g; ANALYZE t
  query: SELECT count(*) FROM t a JOIN t b USING (k) WHERE k = 1

- id: like_cross_join_but_lateral
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 500) g; ANALYZE t
  query: SELECT count(*) FROM t, generate_series(1, g)

- id: like_slow_trigger_but_the_key_is_indexed
  setup: |-
    CREATE TABLE parents (id int PRIMARY KEY); INSERT INTO parents SELECT generate_series(1, 2000);
    CREATE TABLE children AS SELECT g % 2000 + 1 AS parent_id FROM generate_series(1, 20000) g;
    ALTER TABLE children ADD FOREIGN KEY (parent_id) REFERENCES parents ON DELETE CASCADE;
    CREATE INDEX ON children (parent_id); ANALYZE parents, children
  query: DELETE FROM parents WHERE id <= 500

- id: like_jit_overhead_but_not_compiled
  setup: CREATE TABLE t AS SELECT g FROM generate_series(1, 1000) g; ANALYZE t; SET jit = on
  query: SELECT sum(g * g) FROM t

- id: like_workers_not_launched_but_over_at_once
  setup: |-
    CREATE TABLE t AS SELECT g FROM generate_series(1, 500) g; ANALYZE t;
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2; SET max_parallel_workers = 0
  query: SELECT sum(g) FROM t

- id: like_table_bloat_but_wide_rows
  setup: CREATE TABLE t AS SELECT g, repeat('w', 1800) AS body FROM generate_series(1, 3000) g; ANALYZE t
  query: SELECT sum(g) FROM t

- id: like_table_bloat_but_a_low_fillfactor
  setup: CREATE TABLE t WITH (fillfactor = 10) AS SELECT g FROM generate_series(1, 15000) g; ANALYZE t
  query: SELECT sum(g) FROM t

- id: like_index_defeated_but_the_wrapped_column_keeps_everything
  setup: |-
    CREATE TABLE t AS SELECT g, g % 9 AS j, false AS gone FROM generate_series(1, 40000) g;
    CREATE INDEX ON t (gone); ANALYZE t
  query: SELECT * FROM t WHERE coalesce(gone, false) = false AND g < j

- id: like_index_defeated_but_a_weekday
  setup: |-
    CREATE TABLE days AS SELECT date '2000-01-01' + g % 9000 AS day, g AS n
      FROM generate_series(1, 60000) g;
    CREATE INDEX ON days (day);
    ANALYZE days;
  query: |-
    SELECT sum(n) FROM days WHERE extract(isodow FROM day) = 1

- id: like_index_defeated_but_two_values
  setup: |-
    CREATE TABLE flags AS SELECT 'S' || g % 2 AS state, g AS n
      FROM generate_series(1, 60000) g;
    CREATE INDEX ON flags (state);
    ANALYZE flags;
  query: |-
    SELECT sum(n) FROM flags WHERE lower(state) = 's1'

- id: like_no_partition_pruning_but_a_weekday
  setup: |-
    CREATE TABLE days (day date) PARTITION BY RANGE (day);
    CREATE TABLE y0 PARTITION OF days FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
    CREATE TABLE y1 PARTITION OF days FOR VALUES FROM ('2021-01-01') TO ('2022-01-01');
    CREATE TABLE y2 PARTITION OF days FOR VALUES FROM ('2022-01-01') TO ('2023-01-01');
    INSERT INTO days SELECT date '2020-01-01' + g % 1000 FROM generate_series(1, 30000) g;
    ANALYZE days;
  query: |-
    SELECT count(*) FROM days WHERE extract(dow FROM day) = 0

- id: like_large_offset_but_by_a_total
  setup: |-
    CREATE TABLE sales AS SELECT g / 2 AS shop, g % 97 AS amount
      FROM generate_series(1, 30000) g;
    ANALYZE sales;
  query: |-
    SELECT shop, sum(amount) FROM sales GROUP BY 1 ORDER BY 2 OFFSET 14000 LIMIT 10

- id: like_repeated_subplan_but_each_row_is_read_once
  setup: |-
    CREATE TABLE sales AS SELECT g / 400 AS shop, g AS amount
      FROM generate_series(1, 160000) g;
    CREATE INDEX ON sales (shop);
    ANALYZE sales;
  query: |-
    SELECT (SELECT sum(amount) FROM sales WHERE shop = g) FROM generate_series(0, 400) g
  saved: ["repeated_subplan"]

- id: like_sort_for_limit_but_the_expression_is_indexed
  setup: |-
    CREATE TABLE tokens AS SELECT md5(g::text)::varchar AS body
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON tokens (lower(body));
    ANALYZE tokens;
    SET enable_indexscan = off;
  query: |-
    SELECT * FROM tokens ORDER BY lower(body) DESC LIMIT 5
  saved: ["sort_for_limit"]

- id: like_slow_trigger_but_a_selective_part_of_the_key_is_indexed
  setup: |-
    CREATE TABLE folders (tenant int, id int, PRIMARY KEY (tenant, id));
    INSERT INTO folders SELECT 1, g FROM generate_series(1, 700) g;
    CREATE TABLE files AS SELECT 1 AS tenant, g % 600 + 1 AS folder
      FROM generate_series(1, 5000) g;
    ALTER TABLE files ADD FOREIGN KEY (tenant, folder) REFERENCES folders;
    CREATE INDEX ON files (folder);
    ANALYZE folders;
    ANALYZE files;
  query: |-
    DELETE FROM folders WHERE id > 650

- id: like_sort_for_limit_but_few_rows_share_the_first_key
  setup: |-
    CREATE TABLE tasks AS SELECT g / 3 AS rank, g * 31 % 9973 AS due
      FROM generate_series(1, 50000) g;
    CREATE INDEX ON tasks (rank);
    ANALYZE tasks;
  query: |-
    SELECT * FROM tasks ORDER BY rank, due LIMIT 10
