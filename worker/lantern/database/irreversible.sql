-- The database's own functions and relations, and the built-in functions that match the parameter,
-- each with the objects that lead to it: by being used, and by being written to. It reads stored
-- trees, because printing them would lock their tables. OIDs from 16384 were given out after initdb.
WITH objects (oid, name, source) AS (
    SELECT oid, proname, prosrc FROM pg_proc WHERE oid >= 16384 OR proname ~ %s
    UNION ALL
    SELECT oid, relname, NULL FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'f')
), trees (owner, tree, by_write) AS (
    SELECT oid, to_json(pg_proc) ->> 'prosqlbody', false FROM pg_proc
    WHERE oid >= 16384 AND prosrc = ''
    UNION ALL SELECT ev_class, ev_action::text, ev_type <> '1' FROM pg_rewrite WHERE oid >= 16384
    UNION ALL SELECT adrelid, adbin::text, true FROM pg_attrdef
), links (caller, called, by_write) AS (
    SELECT owner, split_part(rest, ' ', 1)::oid, by_write
    FROM trees, unnest((string_to_array(replace(tree, ' :relid ', ' :funcid '), ' :funcid '))[2:])
        AS rest
    UNION SELECT tgrelid, tgfoid, true FROM pg_trigger WHERE tgenabled <> 'D'
    UNION SELECT inhparent, inhrelid, true FROM pg_inherits
    UNION SELECT confrelid, conrelid, true FROM pg_constraint
    WHERE confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd')
)
SELECT oid, name, source, coalesce(callers, '[]')
FROM objects LEFT JOIN (
    SELECT called, json_agg(json_build_array(caller::int8, by_write)) AS callers
    FROM links GROUP BY called
) AS gathered ON called = oid
ORDER BY oid
