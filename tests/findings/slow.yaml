# Slow queries and their root causes (model-labelled). Each runs in an empty schema.
#
# cause    The code of the first finding; table is its relation.
# fix      Its statements, where the test should pin them. Whatever they are, running them must
#          make the finding go.
# says     Text that the finding must contain.
# planned  The code that is found without ANALYZE, if any.
# saved    The first code in EXPLAIN's plain text, with no catalog, where that is not `cause`.
#          "any" if it depends on the server's version.
# timed    Needs measured times.

- id: index_under_a_lateral_loop
  setup: |-
    CREATE TABLE customers AS SELECT g AS id, 'city ' || g % 100 AS city FROM generate_series(1, 500) g;
    CREATE TABLE orders AS SELECT g AS id, g % 500 + 1 AS customer_id,
      date '2024-01-01' + g / 500 AS placed_on FROM generate_series(1, 20000) g;
    ANALYZE customers, orders;
  query: |-
    SELECT c.id, o.placed_on FROM customers c
    JOIN LATERAL (SELECT placed_on FROM orders WHERE customer_id = c.id
                  ORDER BY placed_on DESC LIMIT 1) o ON true WHERE c.city = 'city 7'
  cause: missing_index
  table: orders
  fix: ["CREATE INDEX CONCURRENTLY ON public.orders (customer_id, placed_on)"]
  says: Step 2 examined 100,000 rows to keep 200. No index on orders starts with customer_id.

- id: quoted_names_equality_then_range
  setup: |-
    CREATE TABLE "Order Lines" AS SELECT g AS "order", (g % 300)::varchar AS "Shop.Id",
      g % 1000 AS "it's" FROM generate_series(1, 40000) g;
    ANALYZE "Order Lines";
  query: SELECT * FROM "Order Lines" "user" WHERE "it's" BETWEEN 10 AND 500 AND "Shop.Id" = '17'
  cause: missing_index
  table: Order Lines
  fix: ['CREATE INDEX CONCURRENTLY ON public."Order Lines" ("Shop.Id", "it''s")']

- id: parallel_scan_of_a_list
  setup: |-
    CREATE TABLE logs AS SELECT g AS id, g % 9000 AS host FROM generate_series(1, 90000) g;
    ANALYZE logs;
    SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2;
  query: SELECT count(*) FROM logs WHERE host IN (5, 6, 7)
  cause: missing_index
  fix: ["CREATE INDEX CONCURRENTLY ON public.logs (host)"]
  table: logs

- id: partitions_searched_by_another_column
  setup: |-
    CREATE TABLE visits (day int, visitor int) PARTITION BY RANGE (day);
    DO $$ BEGIN FOR i IN 0..19 LOOP
      EXECUTE format('CREATE TABLE v%s PARTITION OF visits FOR VALUES FROM (%s) TO (%s)', i, i, i + 1);
    END LOOP; END $$;
    INSERT INTO visits SELECT g % 19, g / 3 FROM generate_series(1, 40000) g;
    ANALYZE visits;
  query: SELECT * FROM visits WHERE visitor = 77
  cause: missing_index
  table: visits
  fix: ["CREATE INDEX ON public.visits (visitor)"]
  says: Building it blocks writes to visits

- id: join_column_of_the_large_side
  setup: |-
    CREATE TABLE authors AS SELECT g AS id, 'a' || g AS login FROM generate_series(1, 3000) g;
    CREATE UNIQUE INDEX ON authors (login);
    CREATE TABLE comments AS SELECT g AS id, g % 3000 AS author_id FROM generate_series(1, 60000) g;
    ANALYZE authors, comments;
  query: SELECT c.id FROM authors a JOIN comments c ON c.author_id = a.id WHERE a.login = 'a7'
  cause: missing_index
  table: comments
  fix: ["CREATE INDEX CONCURRENTLY ON public.comments (author_id)"]

- id: update_by_one_side_of_an_or
  setup: |-
    CREATE TABLE transfers AS SELECT g AS id, g % 7001 AS sender, g % 7013 AS receiver, false AS seen
      FROM generate_series(1, 40000) g;
    CREATE INDEX ON transfers (sender);
    ANALYZE transfers;
  query: UPDATE transfers SET seen = true WHERE sender = 9 OR receiver = 9
  cause: missing_index
  table: transfers
  fix: ["CREATE INDEX CONCURRENTLY ON public.transfers (receiver)"]

- id: delete_in_a_cte_past_a_partial_index
  setup: |-
    CREATE TABLE tokens AS SELECT g % 5000 AS owner, g AS serial FROM generate_series(1, 40000) g;
    CREATE INDEX ON tokens (serial) WHERE owner = 1;
    ANALYZE tokens;
  query: WITH gone AS (DELETE FROM tokens WHERE serial = 17 RETURNING *) SELECT count(*) FROM gone
  cause: missing_index
  fix: ["CREATE INDEX CONCURRENTLY ON public.tokens (serial)"]
  table: tokens
  says: No index that covers all of tokens starts with serial.

- id: subquery_without_an_index
  setup: |-
    CREATE TABLE teams AS SELECT g AS id FROM generate_series(1, 40) g;
    CREATE TABLE players AS SELECT g AS id, g % 500 AS team_id FROM generate_series(1, 5000) g;
    ANALYZE teams, players;
  query: SELECT id, (SELECT count(*) FROM players WHERE team_id = t.id) FROM teams t
  cause: missing_index
  fix: ["CREATE INDEX CONCURRENTLY ON public.players (team_id)"]
  table: players

- id: json_containment
  setup: |-
    CREATE TABLE docs AS SELECT jsonb_build_object('k', g) AS body FROM generate_series(1, 25000) g;
    ANALYZE docs;
  query: |-
    SELECT * FROM docs WHERE body @> '{"k": 5}'
  cause: missing_index
  table: docs
  fix: ["CREATE INDEX CONCURRENTLY ON public.docs USING gin (body)"]
  saved: null

- id: json_field
  setup: |-
    CREATE TABLE docs AS SELECT jsonb_build_object('k', g) AS body FROM generate_series(1, 25000) g;
    ANALYZE docs;
  query: SELECT * FROM docs WHERE body ->> 'k' = '5'
  cause: missing_index
  table: docs
  fix: ["CREATE INDEX CONCURRENTLY ON public.docs ((body ->> 'k'))", "ANALYZE public.docs"]

- id: an_index_left_invalid
  setup: |-
    CREATE TABLE parts AS SELECT g AS id FROM generate_series(1, 30000) g;
    CREATE INDEX parts_id ON parts (id);
    UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'parts_id'::regclass;
    ANALYZE parts;
  query: SELECT * FROM parts WHERE id = 4
  cause: missing_index
  table: parts
  fix: ["REINDEX INDEX CONCURRENTLY public.parts_id"]

- id: date_of_a_zoned_time
  setup: |-
    CREATE TABLE readings AS SELECT timestamptz '2024-01-01' + g * interval '17 minutes' AS at
      FROM generate_series(1, 40000) g;
    CREATE INDEX ON readings (at);
    ANALYZE readings;
    SET TimeZone = 'Asia/Kolkata';
  query: SELECT * FROM readings WHERE at::date = '2024-03-31'
  cause: index_defeated
  fix: []
  table: readings
  says: "in the same time zone, this selects the same rows: SELECT * FROM readings WHERE at >= '2024-03-31' AND at < '2024-04-01'"
  saved: missing_index

- id: integer_compared_as_numeric
  setup: |-
    CREATE TABLE accounts AS SELECT g AS id, g % 7 AS kind FROM generate_series(1, 90000) g;
    ALTER TABLE accounts ADD PRIMARY KEY (id);
    ANALYZE accounts;
  query: SELECT * FROM accounts WHERE id = 4242.0
  cause: index_defeated
  fix: []
  table: accounts
  says: WHERE id = 4242
  planned: index_defeated
  saved: null

- id: arithmetic_on_the_column
  setup: |-
    CREATE TABLE stock AS SELECT g AS cents FROM generate_series(1, 40000) g;
    CREATE INDEX ON stock (cents);
    ANALYZE stock;
  query: SELECT * FROM stock WHERE cents / 100 = 42
  cause: index_defeated
  table: stock
  fix: ["CREATE INDEX CONCURRENTLY ON public.stock ((cents / 100))", "ANALYZE public.stock"]
  saved: null

- id: prefix_in_a_linguistic_collation
  setup: |-
    CREATE TABLE names (name varchar(40) COLLATE "und-x-icu");
    INSERT INTO names SELECT md5(g::text) FROM generate_series(1, 25000) g;
    CREATE INDEX ON names (name);
    ANALYZE names;
  query: SELECT * FROM names WHERE name LIKE 'abc%'
  cause: index_defeated
  table: names
  fix: ["CREATE INDEX CONCURRENTLY ON public.names (name text_pattern_ops)"]
  saved: missing_index

- id: leading_wildcard
  setup: |-
    CREATE TABLE mails AS SELECT md5(g::text) AS address FROM generate_series(1, 25000) g;
    CREATE INDEX ON mails (address);
    ANALYZE mails;
  query: SELECT * FROM mails WHERE address LIKE '%abcde%'
  cause: index_defeated
  fix:
    - "CREATE EXTENSION IF NOT EXISTS pg_trgm"
    - "CREATE INDEX CONCURRENTLY ON public.mails USING gin (address gin_trgm_ops)"
  table: mails
  says: with no fixed start
  saved: null

- id: function_in_a_join
  setup: |-
    CREATE TABLE people AS SELECT 'P' || g AS mail FROM generate_series(1, 50000) g;
    CREATE INDEX ON people (mail);
    CREATE TABLE invited AS SELECT 'p' || g AS mail FROM generate_series(1, 5) g;
    ANALYZE people, invited;
  query: SELECT p.* FROM invited i JOIN people p ON lower(p.mail) = i.mail
  cause: index_defeated
  fix: ["CREATE INDEX CONCURRENTLY ON public.people (lower(mail))", "ANALYZE public.people"]
  table: people
  saved: missing_index

- id: newest_rows_of_a_rare_kind
  setup: |-
    CREATE TABLE alerts AS SELECT g AS id, CASE WHEN g <= 4000 THEN 'fire' ELSE 'ok' END AS kind
      FROM generate_series(1, 40000) g;
    ALTER TABLE alerts ADD PRIMARY KEY (id);
    ANALYZE alerts;
  query: SELECT * FROM alerts WHERE kind = 'fire' ORDER BY id DESC LIMIT 10
  cause: index_filter
  table: alerts
  fix: ["CREATE INDEX CONCURRENTLY ON public.alerts (kind, id)"]

- id: bitmap_scan_then_a_range
  setup: |-
    CREATE TABLE calls AS SELECT g % 8 AS region, g AS at FROM generate_series(1, 100000) g;
    CREATE INDEX ON calls (region);
    ANALYZE calls;
  query: SELECT * FROM calls WHERE region = 3 AND at >= 99500
  cause: index_filter
  table: calls
  fix: ["CREATE INDEX CONCURRENTLY ON public.calls (region, at)"]

- id: lookups_that_each_filter_many
  setup: |-
    CREATE TABLE devices AS SELECT g AS id FROM generate_series(1, 20) g;
    CREATE TABLE samples AS SELECT g / 1000 AS device_id, g % 1000 AS code FROM generate_series(1, 90000) g;
    CREATE INDEX ON samples (device_id);
    ANALYZE devices, samples;
  query: SELECT (SELECT count(*) FROM samples WHERE device_id = d.id AND code = 5) FROM devices d
  cause: index_filter
  fix: ["CREATE INDEX CONCURRENTLY ON public.samples (device_id, code)"]
  table: samples

- id: never_analyzed
  setup: |-
    CREATE TABLE staging WITH (autovacuum_enabled = off) AS
      SELECT g AS id, 1 AS batch, 2 AS source FROM generate_series(1, 600) g;
  query: SELECT count(*) FROM staging a JOIN staging b USING (id, batch, source) WHERE batch = 1 AND source = 2
  cause: stale_statistics
  table: staging
  fix: ["ANALYZE public.staging"]
  saved: correlated_columns

- id: statuses_changed_by_an_update
  setup: |-
    CREATE TABLE tasks WITH (autovacuum_enabled = off) AS
      SELECT g AS id, 'done' AS state, g % 2 AS lane FROM generate_series(1, 4000) g;
    ANALYZE tasks;
    UPDATE tasks SET state = 'retry' WHERE id <= 1000;
  query: |-
    WITH t AS MATERIALIZED (SELECT * FROM tasks WHERE state = 'retry' AND lane = 1)
    SELECT * FROM t WHERE NOT EXISTS (SELECT FROM t next WHERE next.id = t.id + 2)
  cause: stale_statistics
  fix: ["ANALYZE public.tasks"]
  table: tasks
  saved: correlated_columns

- id: times_beyond_the_histogram
  setup: |-
    CREATE TABLE hits WITH (autovacuum_enabled = off) AS
      SELECT g AS id, now() - interval '2 days' - g * interval '1 minute' AS at FROM generate_series(1, 5000) g;
    ANALYZE hits;
    INSERT INTO hits SELECT g, now() FROM generate_series(1, 400) g;
  query: |-
    SELECT count(*) FROM hits a JOIN hits b USING (id)
    WHERE a.at > now() - interval '1 day' AND b.at > now() - interval '1 day'
  cause: stale_statistics
  fix: ["ANALYZE public.hits"]
  table: hits

- id: overestimate_passes_over_an_index
  setup: |-
    CREATE TABLE mail WITH (autovacuum_enabled = off) AS
      SELECT g AS id, 'queued' AS state FROM generate_series(1, 30000) g;
    ANALYZE mail;
    UPDATE mail SET state = 'sent' WHERE id > 10;
    CREATE INDEX ON mail (state);
  query: SELECT * FROM mail WHERE state = 'queued'
  cause: stale_statistics
  fix: ["ANALYZE public.mail"]
  table: mail
  saved: missing_index

- id: make_and_model
  setup: |-
    CREATE TABLE "Cars" AS SELECT g AS id, g % 150 AS "Make", 2000 + g % 150 / 5 AS year, 'm' || g % 150 AS model
      FROM generate_series(1, 30000) g;
    CREATE INDEX ON "Cars" ("Make");
    ANALYZE "Cars";
  query: |-
    WITH c AS MATERIALIZED (
      SELECT id FROM "Cars" WHERE "Make" IN (7, 8) AND model IN ('m7', 'm8') AND year = 2001)
    SELECT count(*) FROM c a JOIN c b USING (id)
  cause: correlated_columns
  fix:
    - "CREATE STATISTICS IF NOT EXISTS public.stats_cars__make__model_year ON \"Make\", model, year FROM public.\"Cars\""
    - "ANALYZE public.\"Cars\""
  table: Cars

- id: window_sort_in_parallel_workers
  setup: |-
    CREATE TABLE trades AS SELECT g % 977 AS desk, g * 31 % 10007 AS price FROM generate_series(1, 80000) g;
    ANALYZE trades;
    SET work_mem = '64kB';
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2;
  query: SELECT rank() OVER (PARTITION BY desk ORDER BY price) FROM trades
  cause: sort_spill
  fix: ["SET work_mem = '8MB'"]
  table: trades

- id: many_groups
  setup: |-
    CREATE TABLE clicks AS SELECT g % 20000 AS visitor, g AS ms FROM generate_series(1, 60000) g;
    ANALYZE clicks;
    SET work_mem = '128kB'; SET enable_sort = off;
  query: SELECT visitor, sum(ms), count(*) FROM clicks GROUP BY visitor
  cause: hash_spill
  fix: ["SET work_mem = '4MB'"]
  table: clicks

- id: anti_join_in_batches
  setup: |-
    CREATE TABLE sent AS SELECT g AS id FROM generate_series(1, 50000) g;
    CREATE TABLE acked AS SELECT g * 2 AS id FROM generate_series(1, 30000) g;
    ANALYZE sent, acked;
    SET work_mem = '64kB';
  query: SELECT count(*) FROM sent s WHERE NOT EXISTS (SELECT FROM acked a WHERE a.id = s.id)
  cause: hash_spill
  fix: ["SET work_mem = '4MB'"]
  table: acked

- id: two_bitmaps_lose_their_rows
  setup: |-
    CREATE TABLE views (a int, b int) WITH (fillfactor = 10);
    INSERT INTO views SELECT g % 41, g % 43 FROM generate_series(1, 60000) g;
    CREATE INDEX ON views (a); CREATE INDEX ON views (b);
    ANALYZE views;
    SET work_mem = '64kB'; SET enable_seqscan = off;
  query: SELECT count(*) FROM views WHERE a = 3 OR b = 4
  cause: lossy_bitmap
  fix: ["SET work_mem = '4MB'"]
  table: views

- id: index_only_lookups_in_a_loop
  setup: |-
    CREATE TABLE likes WITH (autovacuum_enabled = off) AS
      SELECT g % 500 AS post_id FROM generate_series(1, 50000) g;
    CREATE INDEX ON likes (post_id);
    CREATE TABLE posts AS SELECT g AS id FROM generate_series(1, 400) g;
    ANALYZE likes, posts;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;
    SET random_page_cost = 0.1;
  query: SELECT count(*) FROM posts p JOIN likes l ON l.post_id = p.id WHERE p.id % 200 <> 1 AND l.post_id >= 0
  cause: heap_fetches
  fix: ["VACUUM public.likes"]
  table: likes

- id: join_on_a_range
  setup: |-
    CREATE TABLE blocks AS SELECT g * 10 AS low, g * 10 + 9 AS high FROM generate_series(1, 500) g;
    CREATE TABLE addresses AS SELECT g * 7 AS ip FROM generate_series(1, 600) g;
    ANALYZE blocks, addresses;
  query: SELECT * FROM addresses LEFT JOIN blocks ON ip BETWEEN low AND high
  cause: nested_loop_blowup
  fix: []
  table: null
  says: has no equality

- id: misled_by_an_expression
  setup: |-
    CREATE TABLE l AS SELECT g AS id FROM generate_series(1, 600) g;
    CREATE TABLE r AS SELECT g AS id FROM generate_series(1, 600) g;
    ANALYZE l, r;
  query: SELECT * FROM l JOIN r USING (id) WHERE l.id * 0 = 0 AND l.id - l.id = 0 AND r.id * 0 = 0 AND r.id - r.id = 0
  cause: nested_loop_blowup
  fix: []
  table: null
  says: The planner expected 1 row from step 1 and got 600.

- id: running_total_in_the_select_list
  setup: |-
    CREATE TABLE entries AS SELECT g AS id, g % 9 AS amount FROM generate_series(1, 600) g;
    ANALYZE entries;
  query: SELECT id, (SELECT sum(amount) FROM entries e WHERE e.id <= t.id) FROM entries t
  cause: repeated_subplan
  fix: []
  table: entries
  says: ran a subquery 600 times, going through 360,000 rows

- id: not_in_with_nulls_allowed
  setup: |-
    CREATE TABLE files AS SELECT g + 50000 AS id FROM generate_series(1, 30) g;
    CREATE TABLE links AS SELECT g AS file_id FROM generate_series(1, 8000) g;
    ANALYZE files, links;
    SET work_mem = '64kB';
  query: DELETE FROM files WHERE id NOT IN (SELECT file_id FROM links)
  cause: not_in_subquery
  fix: []
  table: links
  says: A null makes NOT IN unknown

- id: offset_over_a_sorted_join
  setup: |-
    CREATE TABLE items AS SELECT g AS id, g % 50 AS shop_id, g * 7 % 30011 AS price FROM generate_series(1, 30000) g;
    CREATE TABLE shops AS SELECT g AS id FROM generate_series(0, 49) g;
    ANALYZE items, shops;
  query: SELECT i.* FROM items i JOIN shops s ON s.id = shop_id ORDER BY price OFFSET 25000 FETCH FIRST 25 ROWS ONLY
  cause: large_offset
  fix: []
  table: items
  says: threw away 25,000 rows to return 25.
  planned: large_offset

- id: mixed_order_after_a_filter
  setup: |-
    CREATE TABLE scores AS SELECT g % 2 AS league, g * 7 % 1009 AS points, g AS at FROM generate_series(1, 60000) g;
    ANALYZE scores;
  query: SELECT * FROM scores WHERE league = 1 ORDER BY points DESC NULLS LAST, at LIMIT 5
  cause: sort_for_limit
  table: scores
  fix: ["CREATE INDEX CONCURRENTLY ON public.scores (league, points DESC NULLS LAST, at)"]
  planned: sort_for_limit

- id: newest_of_a_join_in_parallel
  setup: |-
    CREATE TABLE kinds AS SELECT g AS id FROM generate_series(0, 99) g;
    ALTER TABLE kinds ADD PRIMARY KEY (id);
    CREATE TABLE news AS SELECT g AS at, g % 100 AS kind_id FROM generate_series(1, 50000) g;
    ANALYZE kinds, news;
    SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2;
  query: SELECT * FROM news JOIN kinds k ON k.id = kind_id ORDER BY at DESC LIMIT 10
  cause: sort_for_limit
  fix: ["CREATE INDEX CONCURRENTLY ON public.news (at)"]
  table: news
  planned: sort_for_limit

- id: newest_of_all_partitions
  setup: |-
    CREATE TABLE feed (owner int, at int) PARTITION BY HASH (owner);
    DO $$ BEGIN FOR i IN 0..3 LOOP
      EXECUTE format('CREATE TABLE f%s PARTITION OF feed FOR VALUES WITH (MODULUS 4, REMAINDER %s)', i, i);
    END LOOP; END $$;
    INSERT INTO feed SELECT g, g FROM generate_series(1, 40000) g;
    ANALYZE feed;
  query: SELECT * FROM feed ORDER BY at DESC LIMIT 10
  cause: sort_for_limit
  table: feed
  fix: ["CREATE INDEX ON public.feed (at)"]
  planned: sort_for_limit

- id: year_of_the_partition_key
  setup: |-
    CREATE TABLE bills (day date, cents int) PARTITION BY RANGE (day);
    DO $$ BEGIN FOR y IN 2020..2025 LOOP
      EXECUTE format('CREATE TABLE bills_%s PARTITION OF bills FOR VALUES FROM (%L) TO (%L)',
                     y, make_date(y, 1, 1), make_date(y + 1, 1, 1));
    END LOOP; END $$;
    INSERT INTO bills SELECT date '2020-01-01' + g % 2190, g FROM generate_series(1, 40000) g;
    ANALYZE bills;
    SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;
    SET max_parallel_workers_per_gather = 2;
  query: SELECT count(*) FROM bills WHERE extract(year FROM day) = 2024
  cause: no_partition_pruning
  fix: []
  table: bills
  says: WHERE day >= '2024-01-01' AND day < '2025-01-01'
  planned: no_partition_pruning

- id: list_partitions_by_lowercased_key
  setup: |-
    CREATE TABLE stock (region text, n int) PARTITION BY LIST (region);
    CREATE TABLE stock_eu PARTITION OF stock FOR VALUES IN ('EU');
    CREATE TABLE stock_us PARTITION OF stock FOR VALUES IN ('US');
    CREATE TABLE stock_rest PARTITION OF stock DEFAULT;
    INSERT INTO stock SELECT (ARRAY['EU', 'US', 'JP'])[g % 3 + 1], g FROM generate_series(1, 45000) g;
    ANALYZE stock;
  query: UPDATE stock SET n = 0 WHERE lower(region) = 'eu' AND n % 1000 = 0
  cause: no_partition_pruning
  fix: []
  table: stock
  planned: no_partition_pruning
  saved: null

- id: range_over_hash_partitions
  setup: |-
    CREATE TABLE users (id int) PARTITION BY HASH (id);
    DO $$ BEGIN FOR i IN 0..7 LOOP
      EXECUTE format('CREATE TABLE u%s PARTITION OF users FOR VALUES WITH (MODULUS 8, REMAINDER %s)', i, i);
    END LOOP; END $$;
    INSERT INTO users SELECT generate_series(1, 40000);
    ANALYZE users;
  query: SELECT * FROM users WHERE id BETWEEN 7 AND 8
  cause: no_partition_pruning
  fix: []
  table: users
  saved: missing_index

- id: third_table_left_out
  setup: |-
    CREATE TABLE a AS SELECT g AS id, g % 100 AS b_id FROM generate_series(1, 3000) g;
    CREATE TABLE b AS SELECT g AS id FROM generate_series(0, 99) g;
    CREATE TABLE c AS SELECT g AS id FROM generate_series(1, 50) g;
    ANALYZE a, b, c;
  query: SELECT DISTINCT a.id FROM a, b, c WHERE a.b_id = b.id AND c.id > 0
  cause: cross_join
  fix: []
  table: null
  planned: cross_join

- id: two_column_key_two_cascades_down
  setup: |-
    CREATE TABLE orgs (id int PRIMARY KEY);
    CREATE TABLE repos (org int REFERENCES orgs ON DELETE CASCADE, n int, PRIMARY KEY (org, n));
    INSERT INTO orgs SELECT generate_series(1, 20);
    INSERT INTO repos SELECT o, n FROM generate_series(1, 20) o, generate_series(1, 20) n;
    CREATE TABLE "Stars" AS SELECT org, n AS "Repo" FROM repos, generate_series(1, 40);
    ALTER TABLE "Stars" ADD FOREIGN KEY (org, "Repo") REFERENCES repos ON DELETE CASCADE;
    ANALYZE orgs, repos, "Stars";
  query: DELETE FROM orgs WHERE id <= 2
  cause: slow_trigger
  table: Stars
  fix: ['CREATE INDEX CONCURRENTLY ON public."Stars" (org, "Repo")']
  saved: null

- id: trigger_that_waits
  setup: |-
    CREATE TABLE notes AS SELECT g AS id FROM generate_series(1, 10) g;
    CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_sleep(0.02); RETURN NEW; END';
    CREATE TRIGGER dawdle BEFORE UPDATE ON notes FOR EACH ROW EXECUTE FUNCTION dawdle();
  query: UPDATE notes SET id = id + 1
  cause: slow_trigger
  fix: []
  table: notes
  timed: true

- id: compiling_for_each_partition
  setup: |-
    CREATE TABLE wide (k int, v int) PARTITION BY LIST (k);
    DO $$ BEGIN FOR i IN 1..8 LOOP
      EXECUTE format('CREATE TABLE w%s PARTITION OF wide FOR VALUES IN (%s)', i, i);
    END LOOP; END $$;
    INSERT INTO wide SELECT g % 8 + 1, g FROM generate_series(1, 100) g;
    SET jit = on; SET jit_above_cost = 0; SET jit_optimize_above_cost = 0;
  query: SELECT k, sum(v * v) FROM wide WHERE v % 3 = 0 GROUP BY k
  cause: jit_overhead
  fix: ["SET jit = off"]
  table: null
  timed: true

- id: gather_merge_gets_one_worker_of_four
  setup: |-
    CREATE TABLE lines WITH (parallel_workers = 4) AS SELECT g AS n FROM generate_series(1, 60000) g;
    ANALYZE lines;
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET max_parallel_workers_per_gather = 4; SET max_parallel_workers = 1;
  query: SELECT md5(n::text) FROM lines ORDER BY 1
  cause: workers_not_launched
  table: null
  fix: ["SET max_parallel_workers = 4"]

- id: counters_updated_over_and_over
  setup: |-
    CREATE TABLE counters WITH (autovacuum_enabled = off) AS
      SELECT g AS id, 0 AS n, repeat('c', 200) AS label FROM generate_series(1, 2000) g;
    DO $$ BEGIN FOR i IN 1..14 LOOP UPDATE counters SET n = n + 1; END LOOP; END $$;
    CREATE TABLE wanted AS SELECT g AS id FROM generate_series(1, 100) g;
    ANALYZE counters, wanted;
  query: SELECT sum(n) FROM counters JOIN wanted USING (id)
  cause: table_bloat
  fix: ["VACUUM (FULL, ANALYZE) public.counters"]
  table: counters
  saved: null

- id: newest_time_of_all
  setup: CREATE TABLE ticks AS SELECT g AS at FROM generate_series(1, 110000) g; ANALYZE ticks
  query: SELECT min(at), max(at) FROM ticks
  cause: missing_index
  fix: ["CREATE INDEX CONCURRENTLY ON public.ticks (at)"]
  table: ticks
  saved: null

- id: wrong_index_after_a_load
  setup: |-
    CREATE TABLE rows WITH (autovacuum_enabled = off) AS
      SELECT g % 5 AS batch, g % 1000 AS sku FROM generate_series(1, 20000) g;
    CREATE INDEX ON rows (batch); CREATE INDEX ON rows (sku);
    ANALYZE rows;
    INSERT INTO rows SELECT 9, g % 1000 FROM generate_series(1, 20000) g;
  query: SELECT * FROM rows WHERE batch = 9 AND sku = 5
  cause: stale_statistics
  fix: ["ANALYZE public.rows"]
  table: rows
  saved: index_filter

- id: not_in_on_two_columns
  setup: |-
    CREATE TABLE seats (hall int NOT NULL, n int NOT NULL);
    CREATE TABLE sold (LIKE seats);
    INSERT INTO seats SELECT 2, generate_series(1, 40);
    INSERT INTO sold SELECT 1, generate_series(1, 8000);
    ANALYZE seats, sold;
    SET work_mem = '64kB';
  query: SELECT * FROM seats WHERE (hall, n) NOT IN (SELECT hall, n FROM sold)
  cause: not_in_subquery
  fix: []
  table: sold
  says: The columns are NOT NULL

- id: partition_key_left_out
  setup: |-
    CREATE TABLE parcels (day int, code int) PARTITION BY RANGE (day);
    DO $$ BEGIN FOR i IN 0..59 LOOP
      EXECUTE format('CREATE TABLE p%s PARTITION OF parcels FOR VALUES FROM (%s) TO (%s)', i, i, i + 1);
    END LOOP; END $$;
    INSERT INTO parcels SELECT g % 60, g FROM generate_series(1, 42000) g;
    CREATE INDEX ON parcels (code);
    ANALYZE parcels;
  query: SELECT * FROM parcels WHERE code = 77
  cause: no_partition_pruning
  fix: []
  table: parcels
  saved: null

- id: key_into_a_partitioned_table
  setup: |-
    CREATE TABLE runs (id int PRIMARY KEY) PARTITION BY HASH (id);
    DO $$ BEGIN FOR i IN 0..15 LOOP
      EXECUTE format('CREATE TABLE r%s PARTITION OF runs FOR VALUES WITH (MODULUS 16, REMAINDER %s)', i, i);
    END LOOP; END $$;
    INSERT INTO runs SELECT generate_series(1, 200);
    CREATE TABLE laps AS SELECT g % 100 + 1 AS run_id FROM generate_series(1, 10000) g;
    ALTER TABLE laps ADD FOREIGN KEY (run_id) REFERENCES runs;
    ANALYZE runs, laps;
  query: DELETE FROM runs WHERE id > 150
  cause: slow_trigger
  fix: ["CREATE INDEX CONCURRENTLY ON public.laps (run_id)"]
  table: laps
  says: was checked 50 times
  planned: slow_trigger
  saved: null

- id: an_or_beside_a_test_that_keeps_most
  setup: |-
    CREATE TABLE phones AS SELECT g AS home, g + 7 AS mobile, g % 9 AS j FROM generate_series(1, 40000) g;
    ANALYZE phones;
  query: SELECT * FROM phones WHERE j < home AND (home = 99 OR mobile = 99)
  cause: missing_index
  fix:
    - "CREATE INDEX CONCURRENTLY ON public.phones (home)"
    - "CREATE INDEX CONCURRENTLY ON public.phones (mobile)"
  table: phones
  says: No index on phones starts with home or mobile.
  saved: null

- id: second_column_of_an_index
  setup: |-
    CREATE TABLE visits AS SELECT g / 2 AS day, g % 20011 AS guest, repeat('x', 90) AS note
      FROM generate_series(1, 60000) g;
    CREATE INDEX ON visits (day, guest);
    ANALYZE visits;
    SET enable_seqscan = off;
  query: |-
    SELECT * FROM visits WHERE guest = 77
  cause: missing_index
  table: visits
  fix: ["CREATE INDEX CONCURRENTLY ON public.visits (guest)"]
  says: "does not test its first column, day"
  planned: missing_index
  saved: null

- id: value_from_a_stable_function
  setup: |-
    CREATE TABLE seats AS SELECT g AS id, g % 1000 AS hall, g % 977 AS place
      FROM generate_series(1, 25000) g;
    CREATE FUNCTION my_hall() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN 7; END';
    ANALYZE seats;
  query: |-
    SELECT * FROM seats WHERE hall = my_hall()
  cause: missing_index
  table: seats
  fix: ["CREATE INDEX CONCURRENTLY ON public.seats (hall)"]
  saved: null

- id: list_of_pairs
  setup: |-
    CREATE TABLE seats AS SELECT g AS id, g % 1000 AS hall, g % 977 AS place
      FROM generate_series(1, 25000) g;
    ANALYZE seats;
  query: |-
    SELECT * FROM seats WHERE (hall, place) IN ((1, 1), (2, 2), (5, 9))
  cause: missing_index
  table: seats
  fix: ["CREATE INDEX CONCURRENTLY ON public.seats (hall, place)"]
  saved: null

- id: regular_expression
  setup: |-
    CREATE TABLE tokens AS SELECT md5(g::text) AS body
      FROM generate_series(1, 25000) g;
    ANALYZE tokens;
  query: |-
    SELECT * FROM tokens WHERE body ~ 'abc1[0-9]'
  cause: missing_index
  fix:
    - "CREATE EXTENSION IF NOT EXISTS pg_trgm"
    - "CREATE INDEX CONCURRENTLY ON public.tokens USING gin (body gin_trgm_ops)"
  table: tokens
  says: trigram
  saved: null

- id: overlapping_ranges
  setup: |-
    CREATE TABLE stays AS SELECT int4range(g, g + 3) AS nights
      FROM generate_series(1, 25000) g;
    ANALYZE stays;
  query: |-
    SELECT * FROM stays WHERE nights && int4range(500, 510)
  cause: missing_index
  table: stays
  fix: ["CREATE INDEX CONCURRENTLY ON public.stays USING gist (nights)"]
  saved: null

- id: greatest_of_one_kind
  setup: |-
    CREATE TABLE bids AS SELECT g % 10 AS lot, g AS amount
      FROM generate_series(1, 110000) g;
    ANALYZE bids;
  query: |-
    SELECT max(amount) FROM bids WHERE lot = 3
  cause: missing_index
  table: bids
  fix: ["CREATE INDEX CONCURRENTLY ON public.bids (lot, amount)"]
  saved: null

- id: any_element_of_an_indexed_array
  setup: |-
    CREATE TABLE posts AS SELECT ARRAY[g % 9700, g % 5]::bigint[] AS tags
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON posts USING gin (tags);
    ANALYZE posts;
  query: |-
    SELECT * FROM posts WHERE 77 = ANY (tags)
  cause: index_defeated
  fix: []
  table: posts
  says: "WHERE tags @> ARRAY[77]::bigint[]"
  saved: null

- id: not_distinct_from_a_value
  setup: |-
    CREATE TABLE seats AS SELECT g AS id, g % 1000 AS hall, g % 977 AS place
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON seats (id);
    ANALYZE seats;
  query: |-
    SELECT * FROM seats WHERE id IS NOT DISTINCT FROM 77
  cause: index_defeated
  fix: []
  table: seats
  says: "WHERE id = 77"
  saved: null

- id: or_with_a_subquery
  setup: |-
    CREATE TABLE seats AS SELECT g AS id, g % 1000 AS hall, g % 977 AS place
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON seats (id);
    ANALYZE seats;
  query: |-
    SELECT * FROM seats WHERE id = 5 OR id IN (SELECT generate_series(7, 9))
  cause: or_across_tables
  fix: []
  table: seats
  says: "an OR with a subquery"

- id: optional_test
  setup: |-
    CREATE TABLE seats AS SELECT g AS id, g % 1000 AS hall, g % 977 AS place
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON seats (id);
    ANALYZE seats;
  query: |-
    SELECT * FROM seats WHERE current_setting('app.id', true) = 'all' OR id = 5
  cause: index_defeated
  fix: []
  table: seats
  says: "tests no column"
  saved: null

- id: uuid_as_text
  setup: |-
    CREATE TABLE devices AS SELECT md5(g::text)::uuid AS id
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON devices (id);
    ANALYZE devices;
  query: |-
    SELECT * FROM devices WHERE id::text = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'
  cause: index_defeated
  table: devices
  fix: []
  says: "WHERE id = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'"
  saved: missing_index

- id: yesterday_by_a_cast
  setup: |-
    CREATE TABLE logins AS SELECT now() - g * interval '10 min' AS at
      FROM generate_series(1, 25000) g;
    CREATE INDEX ON logins (at);
    ANALYZE logins;
  query: |-
    SELECT * FROM logins WHERE at::date = current_date - 1
  cause: index_defeated
  fix: []
  table: logins
  says: "WHERE at >= CURRENT_DATE - 1 AND at < CURRENT_DATE - 1 + 1"
  saved: missing_index

- id: first_few_by_an_expression
  setup: |-
    CREATE TABLE tokens AS SELECT md5(g::text) AS body
      FROM generate_series(1, 25000) g;
    ANALYZE tokens;
  query: |-
    SELECT * FROM tokens ORDER BY lower(body) DESC LIMIT 1
  cause: sort_for_limit
  table: tokens
  fix: ["CREATE INDEX CONCURRENTLY ON public.tokens (lower(body))"]
  says: "to find the first in order"

- id: index_gives_only_the_first_sort_key
  setup: |-
    CREATE TABLE tasks AS SELECT g % 3 AS rank, g * 31 % 9973 AS due
      FROM generate_series(1, 75000) g;
    CREATE INDEX ON tasks (rank);
    ANALYZE tasks;
  query: |-
    SELECT * FROM tasks ORDER BY rank, due LIMIT 10
  cause: sort_for_limit
  table: tasks
  fix: ["CREATE INDEX CONCURRENTLY ON public.tasks (rank, due)"]

- id: count_of_distinct_values
  setup: |-
    CREATE TABLE hits AS SELECT g * 7 % 50021 AS visitor
      FROM generate_series(1, 80000) g;
    ANALYZE hits;
    SET work_mem = '64kB';
  query: |-
    SELECT count(DISTINCT visitor) FROM hits
  cause: sort_spill
  fix: ["SET work_mem = '8MB'"]
  table: hits
  saved: any

- id: aggregate_in_a_lateral_subquery
  setup: |-
    CREATE TABLE sales AS SELECT g % 10 AS shop, g AS amount
      FROM generate_series(1, 20000) g;
    CREATE INDEX ON sales (shop);
    ANALYZE sales;
  query: |-
    SELECT g, total FROM generate_series(1, 90) g,
      LATERAL (SELECT sum(amount) AS total FROM sales WHERE shop = g % 10) s
  cause: repeated_subplan
  fix: []
  table: sales
  saved: null

- id: not_exists_with_an_or
  setup: |-
    CREATE TABLE lines AS SELECT g AS home, g + 1000 AS mobile
      FROM generate_series(1, 500) g;
    ANALYZE lines;
    CREATE TABLE calls AS SELECT g * 3 AS caller
      FROM generate_series(1, 500) g;
    ANALYZE calls;
  query: |-
    SELECT * FROM calls WHERE NOT EXISTS (SELECT FROM lines WHERE caller = home OR caller = mobile)
  cause: nested_loop_blowup
  fix: []
  table: null
  says: "one NOT EXISTS for each side"

- id: left_join_with_an_or
  setup: |-
    CREATE TABLE lines AS SELECT g AS home, g + 1000 AS mobile
      FROM generate_series(1, 500) g;
    ANALYZE lines;
    CREATE TABLE calls AS SELECT g * 3 AS caller
      FROM generate_series(1, 500) g;
    ANALYZE calls;
  query: |-
    SELECT * FROM calls LEFT JOIN lines ON caller = home OR caller = mobile
  cause: nested_loop_blowup
  fix: []
  table: null
  says: "rows with no match are still kept once"

- id: join_that_matches_nulls
  setup: |-
    CREATE TABLE lines AS SELECT g AS home, g + 1000 AS mobile
      FROM generate_series(1, 500) g;
    ANALYZE lines;
    CREATE TABLE calls AS SELECT g * 3 AS caller
      FROM generate_series(1, 500) g;
    ANALYZE calls;
  query: |-
    SELECT * FROM calls JOIN lines ON caller IS NOT DISTINCT FROM home
  cause: nested_loop_blowup
  fix: []
  table: null
  says: "cannot use IS NOT DISTINCT FROM"

- id: key_indexed_only_by_its_tenant
  setup: |-
    CREATE TABLE folders (tenant int, id int, PRIMARY KEY (tenant, id));
    INSERT INTO folders SELECT 1, g FROM generate_series(1, 200) g;
    CREATE TABLE files AS SELECT 1 AS tenant, g % 100 + 1 AS folder
      FROM generate_series(1, 5000) g;
    ALTER TABLE files ADD FOREIGN KEY (tenant, folder) REFERENCES folders;
    CREATE INDEX ON files (tenant);
    ANALYZE folders;
    ANALYZE files;
  query: |-
    DELETE FROM folders WHERE id > 150
  cause: slow_trigger
  table: files
  fix: ["CREATE INDEX CONCURRENTLY ON public.files (tenant, folder)"]
  planned: slow_trigger
  saved: null

- id: function_worked_out_while_planning
  setup: |-
    CREATE FUNCTION answer() RETURNS int IMMUTABLE LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_sleep(0.5); RETURN 42; END';
  query: |-
    SELECT answer()
  cause: slow_planning
  fix: []
  table: null
  timed: true

- id: range_before_the_equality_in_an_index
  setup: |-
    CREATE TABLE readings AS SELECT g AS at, g % 2003 AS sensor, repeat('x', 90) AS note
      FROM generate_series(1, 80000) g;
    CREATE INDEX ON readings (at, sensor);
    ANALYZE readings;
  query: |-
    SELECT * FROM readings WHERE at > 20000 AND sensor = 5
  cause: index_filter
  table: readings
  fix: ["CREATE INDEX CONCURRENTLY ON public.readings (sensor, at)"]
  says: "the test of sensor hardly narrows"
  planned: index_filter
  saved: null

- id: join_on_any_of_several_columns
  setup: |-
    CREATE TABLE lines AS SELECT g AS home, g + 1000 AS mobile
      FROM generate_series(1, 500) g;
    ANALYZE lines;
    CREATE TABLE calls AS SELECT g * 3 AS caller
      FROM generate_series(1, 500) g;
    ANALYZE calls;
  query: |-
    SELECT * FROM calls JOIN lines ON caller = ANY (ARRAY[home, mobile])
  cause: nested_loop_blowup
  fix: []
  table: null
  says: "With an OR"

- id: or_of_two_tables
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT s.id FROM sales s JOIN shops h ON h.id = s.shop WHERE h.name = 'shop 7' OR s.id = 9
  cause: or_across_tables
  table: sales
  fix: []
  says: "UNION ALL"
  saved: any

- id: next_page_by_or
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    CREATE INDEX ON sales (cents, id);
    ANALYZE;
  query: |-
    SELECT * FROM sales WHERE cents > 900 OR (cents = 900 AND id > 5) ORDER BY cents, id LIMIT 9
  cause: keyset_paging
  table: sales
  fix: []
  says: "WHERE cents >= 900 AND (cents > 900 OR"
  saved: any

- id: count_before_limit
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT h.id, count(s.id) FROM shops h LEFT JOIN sales s ON s.shop = h.id GROUP BY h.id ORDER BY h.name LIMIT 5
  cause: aggregate_over_join
  table: sales
  fix: []
  saved: any

- id: distinct_for_exists
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    CREATE TABLE tills AS SELECT generate_series(0, 19) AS id; CREATE INDEX ON sales (till);
    ANALYZE;
  query: |-
    SELECT DISTINCT t.* FROM tills t JOIN sales s ON s.till = t.id
  cause: distinct_over_join
  table: sales
  fix: []
  saved: any

- id: count_for_any
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT count(*) > 0 FROM sales WHERE cents > 5
  cause: count_for_exists
  table: sales
  fix: []
  saved: any

- id: all_groups_for_one_shop
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT h.id, n FROM shops h LEFT JOIN (SELECT shop, count(*) AS n FROM sales GROUP BY shop) c ON c.shop = h.id WHERE h.name = 'shop 7'
  cause: grouped_subquery
  table: sales
  fix: []
  says: "LATERAL"
  saved: any

- id: materialized_with
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    WITH s AS MATERIALIZED (SELECT * FROM sales) SELECT id FROM s WHERE shop = 7
  cause: cte_fence
  table: null
  fix: []
  says: "AS NOT MATERIALIZED"
  saved: any

- id: last_sale_of_each_till
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT DISTINCT ON (till) * FROM sales ORDER BY till, id DESC
  cause: latest_per_group
  table: sales
  fix: ["CREATE INDEX CONCURRENTLY ON public.sales (till, id DESC)"]
  saved: any

- id: tills_in_use
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    CREATE INDEX ON sales (till);
    ANALYZE;
  query: |-
    SELECT DISTINCT till FROM sales
  cause: distinct_few_values
  table: sales
  fix: []
  saved: any

- id: page_with_its_total
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT *, count(*) OVER () FROM sales ORDER BY id LIMIT 5
  cause: page_total
  table: sales
  fix: []
  saved: any

- id: all_but_an_array
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT id FROM sales WHERE shop <> ALL (ARRAY(SELECT id FROM shops WHERE id > 1 LIMIT 1990))
  cause: long_list
  table: sales
  fix: []
  saved: any

- id: a_volatile_function
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    CREATE FUNCTION pick() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN 7; END';
    ANALYZE;
  query: |-
    SELECT * FROM sales WHERE shop = pick()
  cause: volatile_function
  table: sales
  fix: []
  says: "ALTER FUNCTION public.pick() STABLE"
  saved: any

- id: shuffled
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT * FROM sales ORDER BY random() LIMIT 3
  cause: random_order
  table: sales
  fix: []
  saved: any

- id: union_of_strangers
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    ANALYZE;
  query: |-
    SELECT id FROM sales UNION SELECT -id FROM shops
  cause: needless_union
  table: sales
  fix: []
  saved: any

- id: behind_a_barrier
  setup: |-
    CREATE TABLE shops AS SELECT g AS id, 'shop ' || g AS name FROM generate_series(1, 2000) g;
    CREATE TABLE sales AS SELECT g AS id, g % 2000 + 1 AS shop, g % 20 AS till, g * 7 % 997 AS cents
      FROM generate_series(1, 60000) g;
    ALTER TABLE shops ADD PRIMARY KEY (id); ALTER TABLE sales ADD PRIMARY KEY (id);
    CREATE INDEX ON sales (shop); CREATE INDEX ON shops (name);
    CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM sales WHERE id > 0;
    ANALYZE;
  query: |-
    SELECT * FROM guarded WHERE abs(shop) = 7
  cause: pushdown_blocked
  table: sales
  fix: []
  saved: any

- id: rare_state
  setup: |-
    CREATE TABLE jobs AS SELECT g AS id, CASE WHEN g % 500 = 0 THEN 'new' ELSE 'done' END AS state
      FROM generate_series(1, 40000) g;
    ANALYZE;
  query: |-
    SELECT * FROM jobs WHERE state <> 'done'
  cause: missing_index
  table: jobs
  fix: ["CREATE INDEX CONCURRENTLY ON public.jobs (state) WHERE state <> 'done'"]
  saved: any

- id: brin_on_scattered_values
  setup: |-
    CREATE TABLE t AS SELECT g, g % 2000 AS k FROM generate_series(1, 90000) g;
    CREATE INDEX ON t USING brin (k);
    ANALYZE;
  query: |-
    SELECT * FROM t WHERE k = 7
  cause: missing_index
  table: t
  fix: ["CREATE INDEX CONCURRENTLY ON public.t (k)"]
  saved: any

- id: two_columns_searched_as_one
  setup: |-
    CREATE TABLE t AS SELECT 'w' || g AS a, 'x' AS b FROM generate_series(1, 25000) g;
    ANALYZE;
  query: |-
    SELECT * FROM t WHERE to_tsvector('simple', a || ' ' || b) @@ 'w77'
  cause: missing_index
  table: t
  fix: ["CREATE INDEX CONCURRENTLY ON public.t USING gin (to_tsvector('simple'::regconfig, (a || ' ') || b))"]
  saved: any

- id: one_long_value
  setup: |-
    CREATE TABLE t AS SELECT 'u' || g AS url FROM generate_series(1, 25000) g;
    INSERT INTO t SELECT string_agg(md5(g::text), '') FROM generate_series(1, 300) g;
    ANALYZE;
  query: |-
    SELECT * FROM t WHERE url = 'u7'
  cause: missing_index
  table: t
  fix: ["CREATE INDEX CONCURRENTLY ON public.t USING hash (url)"]
  saved: any
