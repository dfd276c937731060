-- The partitioned table at the top of each partition in $1, which is JSON: [{"schema", "name"}].
-- Inside the server, the extension reads this from the plan itself.
WITH RECURSIVE upwards (schema, name, oid, is_partition) AS (
    SELECT t.schema, t.name, c.oid, true
    FROM json_to_recordset($1::text::json) AS t (schema name, name name)
    JOIN pg_class c ON c.relname = t.name AND c.relispartition
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = t.schema OR t.schema = 'pg_temp' AND n.oid = pg_my_temp_schema()
    UNION ALL
    SELECT schema, name, p.oid, p.relispartition
    FROM upwards JOIN pg_inherits ON inhrelid = upwards.oid JOIN pg_class p ON p.oid = inhparent
), downwards (top, oid, kind) AS (
    SELECT DISTINCT oid, oid, 'p'::"char" FROM upwards WHERE NOT is_partition
    UNION ALL
    SELECT top, c.oid, c.relkind
    FROM downwards JOIN pg_inherits ON inhparent = downwards.oid JOIN pg_class c ON c.oid = inhrelid
)
SELECT coalesce(json_agg(json_build_array(u.schema, u.name, n.nspname, p.relname, leaves)), '[]')::text
FROM (SELECT top, count(*) AS leaves FROM downwards WHERE kind <> 'p' GROUP BY top) AS tops
JOIN upwards u ON u.oid = top
JOIN pg_class p ON p.oid = top
JOIN pg_namespace n ON n.oid = p.relnamespace
WHERE has_any_column_privilege(p.oid, 'SELECT')
