-- The indexes of the tables that the caller may read, as ExistingIndex in tuning/existing.py has
-- them. A partition's index is left to its parent's. A key is spelled as CREATE INDEX takes it.
SELECT json_agg(json_build_object(
    'name', format('%I.%I', n.nspname, c.relname), 'table', format('%I.%I', n.nspname, t.relname),
    'method', am.amname, 'is_valid', i.indisvalid,
    'is_constraint', i.indisunique OR i.indisexclusion OR i.indisreplident,
    'keys', ARRAY(
        SELECT pg_get_indexdef(c.oid, k + 1, true)
               || CASE WHEN i.indcollation[k] IN (0, coalesce(a.attcollation, 100)) THEN ''
                       ELSE ' COLLATE ' || i.indcollation[k]::regcollation END
               || CASE WHEN o.opcdefault THEN '' ELSE ' ' || o.opcname END
               || (ARRAY['', ' DESC NULLS LAST', ' NULLS FIRST', ' DESC'])[i.indoption[k] + 1]
        FROM generate_series(0, i.indnkeyatts - 1) k
        JOIN pg_opclass o ON o.oid = i.indclass[k]
        LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[k] ORDER BY k),
    'included', ARRAY(SELECT pg_get_indexdef(c.oid, k, true)
                      FROM generate_series(i.indnkeyatts + 1, i.indnatts) k),
    'predicate', coalesce(pg_get_expr(i.indpred, t.oid, true), ''),
    'size', c.relpages::bigint * current_setting('block_size')::int) ORDER BY c.oid)::text
FROM pg_index i
JOIN pg_class c ON c.oid = i.indexrelid
JOIN pg_class t ON t.oid = i.indrelid
JOIN pg_namespace n ON n.oid = t.relnamespace
JOIN pg_am am ON am.oid = c.relam
WHERE n.nspname !~ '^(pg_|information_schema$)' AND NOT c.relispartition
  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(t.oid, 'SELECT')
  AND NOT EXISTS (SELECT FROM pg_depend
                  WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e')
  -- One that is being built is invalid until it is done. Its builder holds this lock.
  AND (i.indisvalid OR c.relkind = 'i' AND NOT EXISTS (
      SELECT FROM pg_locks WHERE relation = t.oid AND mode = 'ShareUpdateExclusiveLock'))
