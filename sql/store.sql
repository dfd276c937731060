-- The POEM store: the built-in operators, this database's edits, and views over both.

-- Not a table: a publication would carry its rows, to subscribers that lack it or have their own.
CREATE MATERIALIZED VIEW lantern.poem_builtin AS
SELECT source COLLATE "C" AS source, name COLLATE "C" AS name,
       alias, type, defn, cond, targets, plain, classic
FROM jsonb_to_recordset(lantern.poem_shipped()) AS shipped (
    source text, name text, alias text, type text, defn text, cond boolean, targets text[],
    plain text[], classic text[]);
CREATE UNIQUE INDEX poem_builtin_key ON lantern.poem_builtin (source, name);

CREATE FUNCTION lantern.poem_is_list(items text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN array_ndims(items) > 1 THEN false ELSE array_position(items, NULL) IS NULL END;

/*
 * One row for each operator that users have touched.  In a 'changed' row, null leaves an
 * attribute to the built-in operator, so that a later release can still improve it, and an empty
 * value takes it away.  A 'created' row inherits nothing.  A 'dropped' row hides a built-in.
 *
 * Every dump must restore into every later release.  So columns may be added but never renamed,
 * and the constraints only guard the shape that the narrator relies on, one row at a time; the
 * rules that may change are in poem_change().
 */
CREATE TABLE lantern.poem_edits (
    source       text COLLATE "C" NOT NULL,
    name         text COLLATE "C" NOT NULL,
    kind         text NOT NULL DEFAULT 'changed' CHECK (kind IN ('changed', 'created', 'dropped')),
    alias        text,
    type         text CHECK (type IN ('unary', 'binary')),
    defn         text,
    cond         boolean,
    targets      text[] CHECK (lantern.poem_is_list(targets)),
    descriptions text[] CHECK (lantern.poem_is_list(descriptions)),
    PRIMARY KEY (source, name),
    CHECK (kind <> 'created' OR type IS NOT NULL)
);
SELECT pg_catalog.pg_extension_config_dump('lantern.poem_edits', '');

CREATE TRIGGER store_changed
AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON lantern.poem_edits
FOR EACH STATEMENT EXECUTE FUNCTION lantern.store_changed();
ALTER TABLE lantern.poem_edits ENABLE ALWAYS TRIGGER store_changed;

-- A subscriber's own edit gives way, because a conflict would stop all of its replication.
CREATE FUNCTION lantern.poem_replicated() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF lantern.is_subscriber() THEN
        DELETE FROM lantern.poem_edits WHERE source = NEW.source AND name = NEW.name;
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER replicated BEFORE INSERT ON lantern.poem_edits
FOR EACH ROW EXECUTE FUNCTION lantern.poem_replicated();
-- A subscription fires no statement triggers.
CREATE TRIGGER replica_changed AFTER INSERT OR UPDATE OR DELETE ON lantern.poem_edits
FOR EACH ROW EXECUTE FUNCTION lantern.store_changed();
ALTER TABLE lantern.poem_edits
    ENABLE REPLICA TRIGGER replicated, ENABLE REPLICA TRIGGER replica_changed;

CREATE VIEW lantern.poem_merged AS
SELECT source, name,
       nullif(coalesce(edit.alias, builtin.alias), '') AS alias,
       coalesce(edit.type, builtin.type) AS type,
       nullif(coalesce(edit.defn, builtin.defn), '') AS defn,
       coalesce(edit.cond, builtin.cond) AS cond,
       coalesce(edit.targets, builtin.targets) AS targets,
       builtin.plain, builtin.classic,
       coalesce(edit.descriptions, '{}') AS own
FROM lantern.poem_builtin AS builtin
LEFT JOIN lantern.poem_edits AS edit USING (source, name)
WHERE coalesce(edit.kind, 'changed') = 'changed'
UNION ALL
SELECT source, name, nullif(alias, ''), type, nullif(defn, ''), coalesce(cond, false),
       coalesce(targets, '{}'), '{}', '{}', coalesce(descriptions, '{}')
FROM lantern.poem_edits
WHERE kind = 'created';

-- A dropped target is hidden, not forgotten, so that DROP and CREATE keep the links to it.
CREATE VIEW lantern.poem_objects AS
SELECT source, name, alias, type, defn, cond,
       ARRAY(SELECT target
             FROM unnest(it.targets) WITH ORDINALITY AS listed(target, place)
             -- IS TRUE keeps this a hashed subplan, built once and not once for each operator.
             WHERE ((it.source, target) IN (SELECT source, name FROM lantern.poem_merged)) IS TRUE
             ORDER BY place) AS targets,
       plain, classic, own,
       coalesce(nullif(own, '{}'), nullif(classic, '{}'), plain) AS descriptions
FROM lantern.poem_merged AS it;

CREATE VIEW lantern.poperators AS
SELECT source, name, alias, type, defn, cond, targets FROM lantern.poem_objects;
COMMENT ON VIEW lantern.poperators IS 'the physical operators that Lantern can describe';

CREATE VIEW lantern.pdesc AS
SELECT source, name, voice, description
FROM lantern.poem_merged,
     LATERAL (VALUES (NULL, own), ('plain', plain), ('classic', classic)) AS voices(voice, texts),
     unnest(texts) AS description;
COMMENT ON VIEW lantern.pdesc IS 'the descriptions of operators; a user''s own have no voice';

/*
 * What the worker needs to know, as the argument of its Store: each operator that differs from
 * the built-in one, whole, or null if it was dropped.  The same store gives the same text.
 */
CREATE VIEW lantern.poem_changes AS
SELECT coalesce(jsonb_agg(jsonb_build_array(source, name, operator) ORDER BY source, name),
                '[]')::text AS changes
FROM (SELECT source, name,
             to_jsonb(it) - '{source,name,own,descriptions}'::text[]
                 || jsonb_build_object('user', own) AS operator
      FROM lantern.poem_objects AS it
      WHERE source IN (SELECT source FROM lantern.poem_edits)
        AND NOT EXISTS (
            SELECT FROM lantern.poem_builtin AS builtin
            WHERE builtin.source = it.source AND builtin.name = it.name AND it.own = '{}'
              AND (builtin.alias, builtin.type, builtin.defn, builtin.cond, builtin.targets,
                   builtin.plain, builtin.classic) IS NOT DISTINCT FROM
                  (it.alias, it.type, it.defn, it.cond, it.targets, it.plain, it.classic))
      UNION ALL
      SELECT source, name, NULL FROM lantern.poem_edits WHERE kind = 'dropped') AS differences;
