-- Everything that findings may know of the catalog, as one JSON value (see catalog.py).
-- $1 is JSON with any of: "tables" [{"schema", "name"}], "sampled" [column], "referenced" [table
-- name], "functions" [name], "views" [name] and "extension" name.
-- It runs as the caller, with search_path set to pg_catalog, pg_temp.
WITH request AS (
    SELECT $1::text::jsonb AS wanted
), asked AS (
    SELECT c.*, n.nspname, t.schema AS asked_schema,
           has_table_privilege(c.oid, 'SELECT') AS all_columns,
           row_security_active(c.oid) AS restricted,
           greatest(c.reltuples, nullif(nullif(current_setting('lantern.assume_rows', true), '')::real,
                                        0)) AS assumed_rows,
           (SELECT coalesce(sum(pg_relation_size(nullif(reltoastrelid, 0))), 0) FROM pg_class
            WHERE oid = ANY (c.oid || ARRAY(SELECT inhrelid FROM pg_inherits
                                            WHERE inhparent = c.oid LIMIT 100))
           )::bigint / current_setting('block_size')::int AS toast_pages
    FROM request, jsonb_to_recordset(wanted -> 'tables') AS t (schema name, name name)
    JOIN pg_class c ON c.relname = t.name
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE (n.nspname = t.schema OR t.schema = 'pg_temp' AND n.oid = pg_my_temp_schema())
      AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
), attributes AS (
    SELECT c.oid, a.attnum, quote_ident(a.attname) AS quoted, a.attlen, s.avg_width, s.null_frac,
           has_column_privilege(c.oid, a.attnum, 'SELECT') AS readable,
           json_build_object(
               'type', format_type(base.oid, NULL),
               'ordered', base.typcategory IN ('B', 'D', 'E', 'I', 'N', 'R', 'S', 'T', 'V')
                          OR base.typname IN ('uuid', 'bytea', 'macaddr', 'pg_lsn'),
               -- From version 18, NOT NULL can be NOT VALID. A child need not have its parent's.
               'not_null', a.attnotnull AND (c.relkind = 'p' OR NOT c.relhassubclass)
                           AND c.relkind <> 'f' AND NOT EXISTS (
                               SELECT FROM pg_constraint
                               WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated
                                 AND conkey = ARRAY[a.attnum]),
               -- A value that is too long for a B-tree would be in the TOAST table.
               'may_be_long', c.toast_pages > 0 AND base.typcategory IN ('S', 'U')
                              AND a.attlen = -1 AND a.atttypmod NOT BETWEEN 0 AND 600
                              AND coalesce(s.n_distinct, 0) NOT BETWEEN 1 AND 100
                              AND NOT EXISTS (
                                  SELECT FROM pg_index i JOIN pg_class ic ON ic.oid = i.indexrelid
                                  WHERE i.indrelid = c.oid AND a.attnum = ANY (i.indkey)
                                    AND i.indpred IS NULL AND i.indisvalid AND ic.relam = 403),
               'bytewise', EXISTS (
                   SELECT FROM pg_collation o, pg_database d
                   WHERE o.oid = a.attcollation AND d.datname = current_database()
                     AND (o.collname IN ('C', 'POSIX')
                          OR o.collname = 'default' AND d.datcollate IN ('C', 'POSIX')
                             AND coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') = 'c')),
               'distinct', CASE WHEN s.n_distinct < 0 THEN -s.n_distinct * greatest(c.assumed_rows, 1)
                                WHEN s.n_distinct >= 10 AND c.reltuples > 0
                                    THEN s.n_distinct * (c.assumed_rows / c.reltuples)
                                ELSE s.n_distinct END,
               'width', s.avg_width,
               'nulls', s.null_frac,
               'correlation', s.correlation,
               'common_values', CASE WHEN wanted -> 'sampled' ? quote_ident(a.attname)
                                          AND base.typcategory <> 'A'
                                     THEN s.common_values::text[] END,
               'common_shares', CASE WHEN wanted -> 'sampled' ? quote_ident(a.attname)
                                     THEN s.most_common_freqs END,
               'bounds', CASE WHEN wanted -> 'sampled' ? quote_ident(a.attname)
                                   AND base.typcategory <> 'A'
                              THEN s.bounds::text[] END) AS facts
    FROM request, asked c
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
    JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    LEFT JOIN LATERAL (
        SELECT n_distinct, avg_width, null_frac, correlation, most_common_freqs,
               most_common_vals::text AS common_values, histogram_bounds::text AS bounds
        FROM pg_stats
        WHERE schemaname = c.nspname AND tablename = c.relname AND attname = a.attname
        ORDER BY inherited LIMIT 1
    ) s ON true
), tables AS (
    SELECT c.asked_schema AS schema, c.relname AS name, c.relkind AS kind, c.restricted,
           format('%I.%I', c.asked_schema, c.relname) AS sql,
           quote_ident(c.asked_schema) AS schema_sql,
           (SELECT coalesce(json_object_agg(quoted, CASE WHEN readable THEN facts END), '{}')
            FROM attributes a WHERE a.oid = c.oid) AS columns,
           ARRAY(
               SELECT json_build_object(
                   'name', CASE WHEN shown THEN ic.relname END,
                   'sql', CASE WHEN shown THEN format('%I.%I', c.asked_schema, ic.relname) END,
                   'method', am.amname, 'valid', i.indisvalid, 'partial', i.indpred IS NOT NULL,
                   'has_pending_list', am.amname = 'gin' AND NOT EXISTS (
                       SELECT FROM pg_options_to_table(ic.reloptions)
                       WHERE option_name = 'fastupdate' AND option_value ~* '^(f|n|of|0)'),
                   'is_key', i.indisunique AND i.indisvalid AND i.indimmediate AND i.indpred IS NULL
                             AND (c.relkind = 'p' OR NOT c.relhassubclass) AND NOT EXISTS (
                                 SELECT FROM generate_series(0, i.indnkeyatts - 1) k
                                 LEFT JOIN pg_attribute a ON attrelid = c.oid AND attnum = i.indkey[k]
                                 WHERE attcollation IS DISTINCT FROM i.indcollation[k]
                                    OR NOT (SELECT opcdefault FROM pg_opclass
                                            WHERE oid = i.indclass[k])),
                   'keys', ARRAY(
                       SELECT json_build_object(
                           'sql', CASE WHEN c.all_columns OR i.indkey[k] <> 0
                                            AND has_column_privilege(c.oid, i.indkey[k], 'SELECT')
                                       THEN pg_get_indexdef(i.indexrelid, k + 1, false) END,
                           'descending', i.indoption[k] & 1 = 1,
                           'nulls_first', i.indoption[k] & 2 = 2,
                           'operator_class', (SELECT opcname FROM pg_opclass
                                              WHERE oid = i.indclass[k]))
                       FROM generate_series(0, i.indnkeyatts - 1) k ORDER BY k))
               FROM pg_index i
               JOIN pg_class ic ON ic.oid = i.indexrelid
               JOIN pg_am am ON am.oid = ic.relam,
               LATERAL (SELECT c.all_columns OR i.indpred IS NULL AND i.indkey::int2[] <@ ARRAY(
                   SELECT attnum FROM attributes a WHERE a.oid = c.oid AND readable)) AS v (shown)
               WHERE i.indrelid = c.oid ORDER BY i.indnkeyatts, ic.relname
           ) AS indexes,
           ARRAY(
               WITH RECURSIVE levels (oid) AS (
                   SELECT c.oid
                   UNION
                   SELECT partrelid FROM levels
                   JOIN pg_inherits ON inhparent = levels.oid
                   JOIN pg_partitioned_table ON partrelid = inhrelid)
               SELECT DISTINCT jsonb_build_object('strategy', partstrat, 'column', a.quoted)
               FROM levels
               JOIN pg_partitioned_table ON partrelid = levels.oid
               JOIN pg_attribute k ON k.attrelid = partrelid AND k.attnum = partattrs[0]
               JOIN attributes a ON a.oid = c.oid AND a.quoted = quote_ident(k.attname)
               WHERE a.readable
           ) AS partition_keys,
           ARRAY(
               SELECT json_build_object(
                   'columns', ARRAY(SELECT quoted FROM attributes a
                                    WHERE a.oid = c.oid AND attnum = ANY (x.stxkeys) AND readable),
                   -- Only its owner can tell whether ANALYZE has filled it in.
                   'built', NOT pg_has_role(c.relowner, 'USAGE') OR EXISTS (
                       SELECT FROM pg_stats_ext e
                       WHERE e.schemaname = c.nspname AND e.tablename = c.relname
                         AND e.statistics_name = x.stxname))
               FROM pg_statistic_ext x WHERE x.stxrelid = c.oid AND x.stxkind && '{f,m}'
           ) AS statistics,
           ARRAY(
               SELECT json_build_object('name', polname, 'condition', pg_get_expr(polqual, c.oid))
               FROM pg_policy
               WHERE c.restricted AND polrelid = c.oid AND polcmd IN ('*', 'r')
                 AND polqual IS NOT NULL AND EXISTS (
                     SELECT FROM unnest(polroles) AS role
                     WHERE CASE WHEN role = 0 THEN true ELSE pg_has_role(role, 'USAGE') END)
               ORDER BY polname
           ) AS policies,
           EXISTS (SELECT FROM pg_class WHERE relname = c.relname AND relkind IN ('v', 'f'))
               AS has_namesake,
           CASE WHEN c.all_columns AND NOT c.restricted THEN c.toast_pages ELSE 0 END AS toast_pages,
           size.rows, size.pages_then, size.pages, size.row_width,
           coalesce((SELECT option_value::int FROM pg_options_to_table(c.reloptions)
                     WHERE option_name = 'fillfactor'), 100) AS fillfactor
    FROM asked c
    LEFT JOIN LATERAL (
        SELECT nullif(c.assumed_rows, -1) AS rows, c.relpages AS pages_then,
               pg_relation_size(c.oid) / current_setting('block_size')::int AS pages,
               (SELECT CASE WHEN every(avg_width IS NOT NULL OR attlen > 0)
                            THEN sum(coalesce(avg_width * (1 - null_frac), attlen)) END
                FROM attributes a WHERE a.oid = c.oid) AS row_width
        WHERE c.all_columns AND NOT c.restricted
    ) size ON true
), foreign_keys AS (
    SELECT k.conname AS name, pn.nspname AS referenced_schema, p.relname AS referenced,
           n.nspname AS schema, c.relname AS table, c.relkind AS kind,
           format('%I.%I', n.nspname, c.relname) AS sql,
           ARRAY(SELECT quote_ident(attname) FROM pg_attribute
                 WHERE attrelid = c.oid AND attnum = ANY (k.conkey)
                 ORDER BY array_position(k.conkey, attnum)) AS columns,
           -- A table that was never analyzed has only its size to go by.
           (SELECT sum(CASE WHEN m.reltuples > 0 THEN m.reltuples
                            ELSE pg_relation_size(m.oid) / 100 END)
            FROM pg_class m
            WHERE m.oid = ANY (c.oid || ARRAY(SELECT inhrelid FROM pg_inherits
                                              WHERE inhparent = c.oid AND c.relkind = 'p'))
              AND m.oid <> CASE WHEN c.relhassubclass AND c.relkind = 'p' THEN c.oid ELSE 0 END
           ) AS rows
    FROM request, jsonb_array_elements_text(wanted -> 'referenced') AS r (name)
    JOIN pg_class p ON p.relname = r.name::name
    JOIN pg_namespace pn ON pn.oid = p.relnamespace
    JOIN pg_constraint k ON k.confrelid = p.oid AND k.contype = 'f'
    JOIN pg_class c ON c.oid = k.conrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      AND NOT row_security_active(c.oid)
      -- A partition's copy of its parent's key has no trigger of its own on the referenced table.
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = k.conparentid AND conrelid <> c.oid)
      AND NOT EXISTS (
          SELECT FROM pg_index i
          WHERE i.indrelid = c.oid AND i.indisvalid AND i.indkey[0] = ANY (k.conkey)
            AND (i.indpred IS NULL OR pg_get_expr(i.indpred, c.oid) LIKE '% IS NOT NULL)')
            -- An index with only a tenant's column of the key still leaves many rows to search.
            AND (k.conkey <@ i.indkey::int2[] OR NOT EXISTS (
                SELECT FROM pg_attribute a
                JOIN pg_stats s ON (s.schemaname, s.tablename, s.attname)
                                   = (n.nspname, c.relname, a.attname)
                WHERE a.attrelid = c.oid AND a.attnum = ANY (k.conkey)
                  AND a.attnum = ANY (i.indkey)
                HAVING every(s.n_distinct BETWEEN 1 AND 40))))
)
SELECT json_build_object(
    'tables', ARRAY(SELECT to_json(t) FROM tables t),
    'foreign_keys', ARRAY(SELECT to_json(k) FROM foreign_keys k WHERE rows > 0),
    'functions', ARRAY(
        SELECT json_build_object(
            'name', proname, 'sql', p.oid::regprocedure::text, 'volatility', provolatile,
            'kind', prokind, 'returns_set', proretset,
            'language', (SELECT lanname FROM pg_language WHERE oid = prolang),
            'is_users', p.oid >= 16384 AND NOT EXISTS (
                SELECT FROM pg_depend
                WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e'))
        FROM jsonb_array_elements_text(wanted -> 'functions') AS f (name)
        JOIN pg_proc p ON proname = f.name::name),
    'views', ARRAY(
        SELECT json_build_object('name', relname, 'is_barrier', EXISTS (
            SELECT FROM pg_options_to_table(reloptions)
            WHERE option_name = 'security_barrier' AND option_value ~* '^(t|y|on|1)'))
        FROM jsonb_array_elements_text(wanted -> 'views') AS v (name)
        JOIN pg_class ON relname = v.name::name AND relkind = 'v'
        WHERE has_any_column_privilege(oid, 'SELECT')),
    'settings', json_build_object(
        'work_mem', pg_size_bytes(current_setting('work_mem')) / 1024,
        'hash_mem_multiplier', coalesce(current_setting('hash_mem_multiplier', true)::float8, 1),
        'block_size', current_setting('block_size')::int,
        'max_parallel_workers', current_setting('max_parallel_workers')::int,
        'max_worker_processes', current_setting('max_worker_processes')::int,
        'partition_pruning', current_setting('enable_partition_pruning')::bool,
        'hash_joins', current_setting('enable_hashjoin')::bool,
        'join_collapse_limit', current_setting('join_collapse_limit')::int,
        'from_collapse_limit', current_setting('from_collapse_limit')::int,
        'random_page_cost', current_setting('random_page_cost')::float8,
        'time_zone', current_setting('TimeZone'),
        'trigram_schema', (SELECT extnamespace::regnamespace::text FROM pg_extension
                           WHERE extname = 'pg_trgm')),
    'installable', wanted ? 'extension' AND EXISTS (
        SELECT FROM pg_available_extensions WHERE name = wanted ->> 'extension')
)::text
FROM request
