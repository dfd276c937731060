-- The functions whose names match the parameter, and the functions and relations that lead to them.
-- It reads stored trees rather than have them printed, which would lock their tables. OIDs from
-- 16384 are of objects made after initdb.
WITH RECURSIVE named (oid, name, is_function) AS (
    SELECT oid, proname::text, true FROM pg_proc
    UNION ALL SELECT oid, relname::text, false FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'f')
), trees (owner, tree, by_write) AS (
    SELECT oid, to_json(pg_proc) ->> 'prosqlbody', false FROM pg_proc
    WHERE oid >= 16384 AND prosrc = ''
    UNION ALL SELECT ev_class, ev_action::text, ev_type <> '1' FROM pg_rewrite WHERE oid >= 16384
    UNION ALL SELECT adrelid, adbin::text, true FROM pg_attrdef
), links (caller, called, by_write) AS (
    SELECT owner, found[1]::oid, by_write
    FROM trees, regexp_matches(tree, ':(?:funcid|relid) ([0-9]+)', 'g') AS found
    UNION SELECT tgrelid, tgfoid, true FROM pg_trigger WHERE tgenabled <> 'D'
    UNION SELECT inhparent, inhrelid, true FROM pg_inherits
    UNION SELECT confrelid, conrelid, true FROM pg_constraint
    WHERE confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd')
), sources (oid, source) AS (
    SELECT oid, lower(prosrc) FROM pg_proc WHERE oid >= 16384
), hazards (oid, name, is_function, function, by_write) AS (
    SELECT oid, name, is_function, name, false FROM named WHERE name ~ %s
    UNION
    SELECT named.*, hazards.function, hazards.by_write OR callers.by_write
    FROM hazards, LATERAL (
        SELECT caller, links.by_write FROM links WHERE called = hazards.oid
        UNION
        -- A name's punctuation matches any character, so that it means nothing in the pattern.
        SELECT sources.oid, false FROM sources
        WHERE strpos(source, lower(split_part(hazards.name, '"', 1))) > 0
          AND source ~ ('(?<![[:alnum:]_])'
                        || regexp_replace(lower(hazards.name), '(?!_)[[:punct:]]', '..?', 'g')
                        || CASE WHEN hazards.is_function THEN '"?[[:space:]]*([(]|/[*]|--)'
                                ELSE '(?![[:alnum:]_])' END)
    ) AS callers JOIN named ON named.oid = caller
)
SELECT DISTINCT name, is_function, function, by_write FROM hazards ORDER BY by_write, name, function
