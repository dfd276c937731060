\echo Use "CREATE EXTENSION lantern CASCADE" to load this file. \quit

-- A schema's owner can replace what is in it, and every role that narrates reads from this one.
DO $$
BEGIN
    IF NOT (SELECT owner.rolsuper
            FROM pg_catalog.pg_namespace AS space
            JOIN pg_catalog.pg_roles AS owner ON owner.oid OPERATOR(pg_catalog.=) space.nspowner
            WHERE space.nspname OPERATOR(pg_catalog.=) 'lantern')
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'schema "lantern" exists and is not owned by a superuser',
            HINT = 'Rename or drop that schema, then create the extension again.';
    ELSIF EXISTS (SELECT FROM pg_catalog.pg_proc AS function
                  JOIN pg_catalog.pg_roles AS owner ON owner.oid OPERATOR(pg_catalog.=) proowner
                  WHERE pronamespace OPERATOR(pg_catalog.=) 'lantern'::pg_catalog.regnamespace::pg_catalog.oid
                    AND NOT owner.rolsuper)
    THEN
        -- It could be chosen in place of one of ours that has the same name.
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'schema "lantern" holds a function that is not owned by a superuser',
            HINT = 'Rename or drop that schema, then create the extension again.';
    END IF;
END
$$;

GRANT USAGE ON SCHEMA lantern TO PUBLIC;

CREATE FUNCTION lantern.call_worker(service text, request text) RETURNS text
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'lantern_call_worker';
COMMENT ON FUNCTION lantern.call_worker IS 'Internal: one request to the worker, JSON in and out';

CREATE FUNCTION lantern.store_changed() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'lantern_store_changed';
COMMENT ON FUNCTION lantern.store_changed IS 'Internal: makes every session read the store again';

CREATE FUNCTION lantern.status(
    OUT worker_pid integer,
    OUT version text,
    OUT python_version text,
    OUT device text,
    OUT provider text,
    OUT uptime interval,
    OUT connections integer,
    OUT requests bigint,
    OUT narrations bigint,
    OUT failures bigint
) LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM json_to_record(lantern.call_worker('status', '{}')::json) AS (
        worker_pid integer, version text, python_version text, device text, provider text,
        uptime interval, connections integer, requests bigint, narrations bigint, failures bigint)
$$;
COMMENT ON FUNCTION lantern.status IS 'The state of the worker, which is started if need be';

CREATE FUNCTION lantern.narrate(plan text) RETURNS SETOF text
LANGUAGE sql STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT json_array_elements_text(lantern.call_worker('narrate', to_json(plan)::text)::json)
$$;
COMMENT ON FUNCTION lantern.narrate(text) IS 'Tells a saved plan, in any format, a line to a row';
-- The POEM store: the built-in operators, this database's edits, and views over both.

-- Filled from the YAML files when the extension is built, and left out of dumps.
CREATE TABLE lantern.poem_builtin (
    source  text COLLATE "C" NOT NULL,
    name    text COLLATE "C" NOT NULL,
    alias   text,
    type    text NOT NULL,
    defn    text,
    cond    boolean NOT NULL,
    targets text[] NOT NULL,
    plain   text[] NOT NULL,
    classic text[] NOT NULL,
    PRIMARY KEY (source, name)
);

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

GRANT SELECT ON lantern.poem_builtin, lantern.poem_edits, lantern.poem_objects,
                lantern.poem_changes, lantern.poperators, lantern.pdesc TO PUBLIC;
/*
 * The ways to edit the store, shared by POOL, imports and plain SQL.  All run as the caller.
 *
 * Their plans are cached while the table of edits is nearly empty, and one import can then fill
 * it, so they turn off sequential scans.
 */

-- Names ignore case and spaces.  ASCII is folded first, because Turkish has another small I.
CREATE FUNCTION lantern.poem_key(spelling text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN lower(lower(regexp_replace(spelling, '[[:space:]]', '', 'g') COLLATE "C") COLLATE "default");

CREATE FUNCTION lantern.poem_check_editor() RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT has_table_privilege('lantern.poem_edits', 'UPDATE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'permission denied to edit Lantern''s wording',
            HINT = format('The extension''s owner can allow it: GRANT INSERT, UPDATE, DELETE ON '
                          'lantern.poem_edits, lantern.poperators, lantern.pdesc TO %I;',
                          current_user);
    END IF;
END
$$;

-- Waits for other editors of one operator.  An untouched one has no row to lock, so it gets one.
CREATE FUNCTION lantern.poem_lock(source text, name text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO lantern.poem_edits AS edit (source, name) VALUES ($1, $2)
    ON CONFLICT (source, name) DO UPDATE SET kind = edit.kind
$$;

CREATE FUNCTION lantern.poem_check_exists(source text, name text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM lantern.poem_objects AS it WHERE it.source = $1 AND it.name = $2)
    THEN
        RAISE undefined_object USING MESSAGE = format('operator "%s" does not exist in %s', $2, $1);
    END IF;
END
$$;

-- Empty if the text is blank.  Any text can end up in every narration, hence the limit.
CREATE FUNCTION lantern.poem_text(given text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF length(given) > 10000 THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'a text in the store cannot be longer than 10,000 characters';
    END IF;
    RETURN CASE WHEN given ~ '[^[:space:]]' THEN given ELSE '' END;
END
$$;

CREATE FUNCTION lantern.poem_check_values(
    source text, name text, type text, targets text[], descriptions text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF type NOT IN ('unary', 'binary') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the type of "%s" must be ''unary'' or ''binary''', name);
    ELSIF name = ANY (targets) THEN
        RAISE invalid_object_definition USING
            MESSAGE = format('operator "%s" cannot be its own target', name);
    ELSIF cardinality(descriptions) > 100 THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('operator "%s" cannot have more than 100 descriptions', name);
    ELSIF EXISTS (SELECT FROM unnest(descriptions) AS it
                  WHERE coalesce(lantern.poem_text(it), '') = '') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('a description of "%s" cannot be empty', name);
    END IF;
    PERFORM lantern.poem_check_exists(source, target) FROM unnest(targets) AS target;
END
$$;

-- Null leaves an attribute as it is.  With no descriptions of its own, a built-in uses ours.
CREATE FUNCTION lantern.poem_change(
    source text, name text, alias text DEFAULT NULL, type text DEFAULT NULL,
    defn text DEFAULT NULL, cond boolean DEFAULT NULL, targets text[] DEFAULT NULL,
    descriptions text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_variable
BEGIN
    PERFORM lantern.poem_lock(source, name);
    PERFORM lantern.poem_check_exists(source, name);
    type := lantern.poem_key(type);
    IF targets IS NOT NULL THEN
        targets := ARRAY(SELECT lantern.poem_key(target)
                         FROM unnest(targets) WITH ORDINALITY AS listed(target, place)
                         GROUP BY 1 ORDER BY min(place));
    END IF;
    PERFORM lantern.poem_check_values(source, name, type, targets, descriptions);

    UPDATE lantern.poem_edits AS edit
    SET alias = coalesce(lantern.poem_text(alias), edit.alias),
        type = coalesce(type, edit.type),
        defn = coalesce(lantern.poem_text(defn), edit.defn),
        cond = coalesce(cond, edit.cond),
        targets = coalesce(targets, edit.targets),
        descriptions = nullif(coalesce(descriptions, edit.descriptions), '{}')
    WHERE edit.source = source AND edit.name = name;

    DELETE FROM lantern.poem_edits AS edit
    WHERE edit.source = source AND edit.name = name
      AND (edit.alias, edit.type, edit.defn, edit.cond, edit.targets, edit.descriptions) IS NULL;
END
$$;

-- The new operator has only its type; poem_change() gives it the rest.
CREATE FUNCTION lantern.poem_create(source text, name text, type text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_variable
BEGIN
    IF coalesce(source, '') = '' OR coalesce(name, '') = '' OR type IS NULL THEN
        RAISE not_null_violation USING MESSAGE = 'an operator needs a source, a name and a type';
    ELSIF greatest(length(source), length(name)) > 100 THEN
        RAISE name_too_long USING MESSAGE = 'a name cannot be longer than 100 characters';
    END IF;
    PERFORM lantern.poem_check_values(source, name, lantern.poem_key(type), NULL, NULL);
    PERFORM lantern.poem_lock(source, name);
    IF EXISTS (SELECT FROM lantern.poem_objects AS it WHERE it.source = source AND it.name = name)
    THEN
        RAISE duplicate_object USING
            MESSAGE = format('operator "%s" already exists in %s', name, source);
    END IF;
    UPDATE lantern.poem_edits AS edit SET kind = 'created', type = lantern.poem_key(type)
    WHERE edit.source = source AND edit.name = name;
END
$$;

-- Does nothing if there is no such operator.
CREATE FUNCTION lantern.poem_drop(source text, name text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.poem_lock($1, $2);
    DELETE FROM lantern.poem_edits WHERE source = $1 AND name = $2;
    INSERT INTO lantern.poem_edits (source, name, kind)
    SELECT source, name, 'dropped' FROM lantern.poem_builtin WHERE source = $1 AND name = $2
$$;
/*
 * INSERT, UPDATE and DELETE on the views poperators and pdesc.
 *
 * PostgreSQL does not lock or reread a view's rows, so OLD can be out of date by the time a
 * trigger has the operator's lock.  Writing a value that was computed from it would undo the other
 * edit, so the statement fails instead, as it would under REPEATABLE READ.
 */

CREATE FUNCTION lantern.poem_check_current(name text, is_current boolean) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF is_current IS NOT TRUE THEN
        RAISE serialization_failure USING
            MESSAGE = format('operator "%s" was edited while this statement ran', name),
            HINT = 'Run the statement again.';
    END IF;
END
$$;

CREATE FUNCTION lantern.poperators_insert() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.source := lantern.poem_key(NEW.source);
    NEW.name := lantern.poem_key(NEW.name);
    PERFORM lantern.poem_create(NEW.source, NEW.name, NEW.type);
    PERFORM lantern.poem_change(NEW.source, NEW.name, alias => NEW.alias, defn => NEW.defn,
                                cond => NEW.cond, targets => NEW.targets);
    SELECT * INTO NEW FROM lantern.poperators WHERE source = NEW.source AND name = NEW.name;
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.poperators_update() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (NEW.source, NEW.name) IS DISTINCT FROM (OLD.source, OLD.name) THEN
        RAISE feature_not_supported USING MESSAGE = 'an operator''s source and name cannot change';
    END IF;
    PERFORM lantern.poem_lock(OLD.source, OLD.name);
    PERFORM lantern.poem_check_current(OLD.name, NOT EXISTS (
        SELECT FROM lantern.poperators AS latest, jsonb_each(to_jsonb(OLD)) AS seen
        WHERE latest.source = OLD.source AND latest.name = OLD.name
          AND to_jsonb(NEW) -> seen.key <> seen.value
          AND to_jsonb(latest) -> seen.key <> seen.value));
    PERFORM lantern.poem_change(
        OLD.source, OLD.name,
        alias => nullif(coalesce(NEW.alias, ''), coalesce(OLD.alias, '')),
        type => nullif(coalesce(NEW.type, ''), OLD.type),
        defn => nullif(coalesce(NEW.defn, ''), coalesce(OLD.defn, '')),
        cond => nullif(coalesce(NEW.cond, false), OLD.cond),
        targets => nullif(coalesce(NEW.targets, '{}'), OLD.targets));
    SELECT * INTO NEW FROM lantern.poperators WHERE source = OLD.source AND name = OLD.name;
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.poperators_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM lantern.poem_drop(OLD.source, OLD.name);
    RETURN OLD;
END
$$;

CREATE TRIGGER on_insert INSTEAD OF INSERT ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_insert();
CREATE TRIGGER on_update INSTEAD OF UPDATE ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_update();
CREATE TRIGGER on_delete INSTEAD OF DELETE ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_delete();

-- The user's descriptions of an operator, which nobody else can change until this transaction ends.
CREATE FUNCTION lantern.pdesc_lock(source text, name text) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.poem_lock($1, $2);
    SELECT coalesce(descriptions, '{}') FROM lantern.poem_edits WHERE source = $1 AND name = $2
$$;

-- Whatever a user writes is the user's own, and so has no voice.
CREATE FUNCTION lantern.pdesc_write() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own text[];
    place integer;
BEGIN
    IF TG_OP = 'UPDATE' AND NEW IS NOT DISTINCT FROM OLD THEN
        RETURN NEW;
    ELSIF TG_OP = 'UPDATE' AND (NEW.source, NEW.name) IS DISTINCT FROM (OLD.source, OLD.name) THEN
        RAISE feature_not_supported USING MESSAGE = 'a description cannot move to another operator';
    END IF;
    NEW.source := lantern.poem_key(NEW.source);
    NEW.name := lantern.poem_key(NEW.name);
    NEW.voice := NULL;
    own := lantern.pdesc_lock(NEW.source, NEW.name);
    IF TG_OP = 'UPDATE' AND OLD.voice IS NULL THEN
        place := array_position(own, OLD.description);
        PERFORM lantern.poem_check_current(OLD.name, place IS NOT NULL);
        own[place] := NEW.description;
    ELSIF array_position(own, NEW.description) IS NULL THEN
        own := own || NEW.description;
    END IF;
    PERFORM lantern.poem_change(NEW.source, NEW.name, descriptions => own);
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.pdesc_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF OLD.voice IS NOT NULL THEN
        RAISE NOTICE 'the built-in % description of "%" stays', OLD.voice, OLD.name
            USING HINT = 'It is used only while the operator has no description of yours.';
        RETURN NULL;
    END IF;
    PERFORM lantern.poem_change(
        OLD.source, OLD.name,
        descriptions => array_remove(lantern.pdesc_lock(OLD.source, OLD.name), OLD.description));
    RETURN OLD;
END
$$;

CREATE TRIGGER on_write INSTEAD OF INSERT OR UPDATE ON lantern.pdesc
FOR EACH ROW EXECUTE FUNCTION lantern.pdesc_write();
CREATE TRIGGER on_delete INSTEAD OF DELETE ON lantern.pdesc
FOR EACH ROW EXECUTE FUNCTION lantern.pdesc_delete();

-- These two set no search_path, because the caller's statement needs the caller's. So every name
-- in them is qualified.

CREATE FUNCTION lantern.explain_once(options text, statement text) RETURNS json
LANGUAGE plpgsql STRICT AS $$
DECLARE
    explaining pg_catalog.refcursor;
    explained pg_catalog.json;
BEGIN
    BEGIN
        -- A cursor takes exactly one statement, and the server checks that before it runs any.
        OPEN explaining NO SCROLL FOR EXECUTE
            pg_catalog.format('EXPLAIN (%s, FORMAT JSON) %s', options, statement);
    EXCEPTION WHEN invalid_cursor_definition THEN
        RAISE syntax_error USING
            MESSAGE = 'the text has more than one statement',
            HINT = 'Give one statement at a time.';
    END;
    FETCH explaining INTO explained;
    CLOSE explaining;
    RAISE SQLSTATE 'LNUND';
EXCEPTION WHEN SQLSTATE 'LNUND' THEN
    IF explained IS NULL THEN
        RAISE;
    END IF;
    RETURN explained;
END
$$;
COMMENT ON FUNCTION lantern.explain_once IS
    'Internal: EXPLAIN of exactly one statement, with its writes rolled back';

CREATE FUNCTION lantern.findings(query text, run boolean DEFAULT false)
RETURNS TABLE (code text, relation text, step integer, text text, fix text[])
LANGUAGE plpgsql STRICT AS $$
BEGIN
    -- This loads the library, and fails before the query runs if there is no worker to ask.
    PERFORM lantern.status();
    RETURN QUERY SELECT * FROM lantern.findings_of(lantern.explain_once(
        CASE WHEN run THEN 'NARRATE rule, ANALYZE' ELSE 'NARRATE rule' END, query));
END
$$;
COMMENT ON FUNCTION lantern.findings IS
    'What is wrong with a statement''s plan, the costliest first; run means ANALYZE, rolled back';

CREATE FUNCTION lantern.findings_of(explained json)
RETURNS TABLE (code text, relation text, step integer, text text, fix text[])
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- EXPLAIN only warns when it cannot narrate. A script must not take that for a clean bill.
    IF EXISTS (SELECT FROM json_array_elements(explained) AS plan
               WHERE plan -> 'Plan' IS NOT NULL AND plan -> 'Lantern' IS NULL)
    THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'could not narrate the plan, so its findings are unknown';
    END IF;
    RETURN QUERY
    SELECT finding.*
    FROM json_array_elements(explained) AS plan,
         json_to_recordset(plan -> 'Lantern' -> 'Findings')
             AS finding ("Code" text, "Relation" text, "Step" integer, "Text" text, "Fix" text[]);
END
$$;
COMMENT ON FUNCTION lantern.findings_of IS 'Internal: the findings in EXPLAIN''s JSON, as rows';
/*
 * Trained models.
 *
 * A model that was trained on a table gives that table's data away, so the store itself is
 * readable by its owner alone, and everyone else sees it through views.
 */

CREATE TABLE lantern.model_store (
    kind text NOT NULL CHECK (kind ~ '^[a-z_]+$'),
    name text NOT NULL CHECK (name <> ''),
    relation regclass,
    attnums smallint[] NOT NULL,        -- NULL for a column that was gone before a restore
    about jsonb NOT NULL,
    installed timestamptz NOT NULL,
    hash text NOT NULL,
    body bytea NOT NULL,
    UNIQUE NULLS NOT DISTINCT (kind, name, relation)
);
-- With no policy, this shuts out pg_read_all_data and pg_write_all_data too.
ALTER TABLE lantern.model_store ENABLE ROW LEVEL SECURITY;
-- Uncompressed, so that a slice can be read without the rest.
ALTER TABLE lantern.model_store ALTER body SET STORAGE EXTERNAL;

CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON lantern.model_store
FOR EACH STATEMENT EXECUTE FUNCTION lantern.store_changed();
ALTER TABLE lantern.model_store ENABLE ALWAYS TRIGGER changed;

CREATE FUNCTION lantern.model_is_readable(relation regclass, attnums smallint[]) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT has_schema_privilege(relnamespace, 'USAGE')
       AND NOT row_security_active(oid)
       AND (has_table_privilege(oid, 'SELECT')
            OR (SELECT bool_and(has_column_privilege(oid, attnum, 'SELECT') IS TRUE)
                FROM unnest($2) AS attnum))
    FROM pg_class WHERE oid = $1
$$;

CREATE FUNCTION lantern.model_columns(relation regclass, attnums smallint[]) RETURNS text[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT ARRAY(SELECT attname::text
                 FROM unnest($2) WITH ORDINALITY AS kept (number, place)
                 LEFT JOIN pg_attribute ON attrelid = $1 AND attnum = number AND NOT attisdropped
                 ORDER BY place)
$$;

CREATE VIEW lantern.model_files WITH (security_barrier) AS
SELECT kind, name, relation, lantern.model_columns(relation, attnums) AS columns,
       about, installed, hash, body
FROM lantern.model_store
WHERE relation IS NULL OR lantern.model_is_readable(relation, attnums);
COMMENT ON VIEW lantern.model_files IS 'The models that you may use, each with its file';

CREATE VIEW lantern.models AS
SELECT kind, name, relation, columns, about, installed, hash, octet_length(body) AS size
FROM lantern.model_files;
COMMENT ON VIEW lantern.models IS 'The models that you may use';

CREATE VIEW lantern.model_kinds AS
SELECT coalesce(json_object_agg(kind, hash), '{}') AS kinds
FROM (SELECT kind, max(hash) FILTER (WHERE name = 'default' AND relation IS NULL) AS hash
      FROM lantern.model_store GROUP BY kind) AS stored;
COMMENT ON VIEW lantern.model_kinds IS
    'Internal: the kinds that are stored, each with the hash of its default if that is open to all';

CREATE FUNCTION lantern.install_model(
    kind text, name text, body bytea, relation regclass DEFAULT NULL, columns text[] DEFAULT '{}',
    about jsonb DEFAULT '{}', installed timestamptz DEFAULT now()
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    numbers smallint[];
    missing text;
BEGIN
    -- A dump writes two characters for a byte, and a value cannot pass 1 GB.
    IF octet_length(body) > 480 * 2^20 THEN
        RAISE program_limit_exceeded USING MESSAGE = 'a model cannot be larger than 480 MB';
    ELSIF (SELECT relpersistence FROM pg_class WHERE oid = relation) = 't' THEN
        RAISE feature_not_supported USING MESSAGE = 'a temporary table cannot have a model';
    END IF;

    SELECT coalesce(array_agg(attnum ORDER BY place), '{}'), min(wanted) FILTER (WHERE attnum IS NULL)
    INTO numbers, missing
    FROM unnest(columns) WITH ORDINALITY AS given (wanted, place)
    LEFT JOIN pg_attribute ON attrelid = relation AND attname = wanted;
    IF missing IS NOT NULL THEN
        RAISE undefined_column USING MESSAGE = format('column "%s" does not exist', missing);
    END IF;

    INSERT INTO lantern.model_store
    VALUES (kind, name, relation, numbers, about, installed, encode(sha256(body), 'hex'), body)
    ON CONFLICT (kind, name, relation) DO UPDATE
    SET attnums = excluded.attnums, about = excluded.about, installed = excluded.installed,
        hash = excluded.hash, body = excluded.body;
END
$$;
COMMENT ON FUNCTION lantern.install_model IS 'Stores a model, in place of any of the same name';

CREATE FUNCTION lantern.drop_model(
    kind text, name text DEFAULT 'default', relation regclass DEFAULT NULL
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM lantern.model_store AS stored
    WHERE (stored.kind, stored.name, stored.relation) IS NOT DISTINCT FROM ($1, $2, $3);
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('%s model "%s"%s does not exist', kind, name, ' of ' || relation),
            HINT = 'The view lantern.models lists the models.';
    END IF;
END
$$;
COMMENT ON FUNCTION lantern.drop_model IS 'Removes a model';

CREATE FUNCTION lantern.drop_orphaned_models() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM lantern.drop_model(kind, name, relation)
    FROM lantern.model_store JOIN pg_event_trigger_dropped_objects() ON objid = relation
    WHERE classid = 'pg_class'::regclass AND objsubid = 0;
END
$$;

CREATE EVENT TRIGGER lantern_models ON sql_drop EXECUTE FUNCTION lantern.drop_orphaned_models();
ALTER EVENT TRIGGER lantern_models ENABLE ALWAYS;

/*
 * pg_dump fails on a table that its user cannot read whole, so it is given this empty one instead.
 * The dump's "filter" adds the models that the user may read, with their tables and columns by
 * name, and on a restore the trigger passes them on to the store.
 */
CREATE TABLE lantern.model_dump (
    kind text, name text, relation text, columns text[], about jsonb, installed timestamptz,
    body bytea,
    CONSTRAINT restored_only_with_triggers_enabled CHECK (false)
);

CREATE FUNCTION lantern.models_to_dump() RETURNS SETOF lantern.model_dump
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT kind, name, relation::text, columns, about, installed, body FROM lantern.model_files
$$;

-- Where this setting exists, pg_dump uses it to forbid views.
DO $$
BEGIN
    IF pg_catalog.current_setting('restrict_nonsystem_relation_kind', true) IS NOT NULL THEN
        ALTER FUNCTION lantern.models_to_dump SET restrict_nonsystem_relation_kind = '';
    END IF;
END
$$;

SELECT pg_catalog.pg_extension_config_dump(
    'lantern.model_dump', 'UNION ALL SELECT * FROM lantern.models_to_dump()');

CREATE FUNCTION lantern.restore_model() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- A dump may leave the model's table out.
    IF NEW.relation IS NULL OR to_regclass(NEW.relation) IS NOT NULL THEN
        PERFORM lantern.install_model(NEW.kind, NEW.name, NEW.body, to_regclass(NEW.relation),
                                      NEW.columns, NEW.about, NEW.installed);
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER restore BEFORE INSERT ON lantern.model_dump
FOR EACH ROW EXECUTE FUNCTION lantern.restore_model();
ALTER TABLE lantern.model_dump ENABLE ALWAYS TRIGGER restore;

GRANT SELECT ON lantern.models, lantern.model_files, lantern.model_kinds, lantern.model_dump
    TO PUBLIC;
REVOKE EXECUTE ON FUNCTION lantern.install_model, lantern.drop_model FROM PUBLIC;

CREATE FUNCTION lantern.model_listing(kind text) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT coalesce(json_agg(listed ORDER BY listed.name), '[]')
            FROM (SELECT name, hash, size, about, columns, relation::oid::bigint AS oid,
                         nspname AS schema, relname AS "table"
                  FROM lantern.models
                  LEFT JOIN pg_class ON pg_class.oid = relation
                  LEFT JOIN pg_namespace ON pg_namespace.oid = relnamespace
                  WHERE models.kind = $1) AS listed);
END
$$;
COMMENT ON FUNCTION lantern.model_listing IS 'Internal: lantern.models as the worker reads it';

CREATE FUNCTION lantern.model_slice(hash text, start integer) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT encode(substring(body FROM $2 + 1 FOR 8 * 1024 * 1024), 'hex')
    FROM lantern.model_files WHERE hash = $1 LIMIT 1
$$;
COMMENT ON FUNCTION lantern.model_slice IS 'Internal: the next part of a model''s file';
-- POOL.  The worker compiles a statement, and its SQL runs here with the caller's privileges.

-- Returns an error instead of raising it, because PL/Python would add a traceback.
CREATE FUNCTION lantern.pool_run(
    statement text, OUT rows text[], OUT code text, OUT message text, OUT detail text, OUT hint text)
LANGUAGE plpython3u STRICT SET search_path = pg_catalog, pg_temp SET jit = off AS $$
import json

def run(sql, parameters):
    result = plpy.prepare(sql, ["text"] * len(parameters)).execute(parameters)
    return [value for row in result for value in row.values()]

outcome = dict.fromkeys(["rows", "code", "message", "detail", "hint"])
try:
    with plpy.subtransaction():
        (reply,) = run("SELECT lantern.call_worker('pool', $1)", [json.dumps(statement)])
        program = json.loads(reply)
        for sql in program["statements"]:
            rows = run(sql, program["parameters"])
except plpy.SPIError as error:
    _, detail, hint, *_ = error.spidata
    code = getattr(error, "sqlstate", "XX000")
    return dict(outcome, code=code, message=str(error), detail=detail, hint=hint)
if not rows and program["if_empty"]:
    return dict(outcome, **program["if_empty"])
for notice in program["notices"]:
    plpy.notice(notice["message"], detail=notice["detail"], hint=notice["hint"] or None)
return dict(outcome, rows=rows)
$$;

CREATE FUNCTION lantern.pool(statement text) RETURNS SETOF text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    it record := lantern.pool_run(statement);
BEGIN
    -- RAISE takes no null options.
    IF it.detail <> '' AND it.hint <> '' THEN
        RAISE USING ERRCODE = it.code, MESSAGE = it.message, DETAIL = it.detail, HINT = it.hint;
    ELSIF it.detail <> '' THEN
        RAISE USING ERRCODE = it.code, MESSAGE = it.message, DETAIL = it.detail;
    ELSIF it.hint <> '' THEN
        RAISE USING ERRCODE = it.code, MESSAGE = it.message, HINT = it.hint;
    ELSIF it.code IS NOT NULL THEN
        RAISE USING ERRCODE = it.code, MESSAGE = it.message;
    END IF;
    RETURN QUERY SELECT unnest(it.rows);
END
$$;
COMMENT ON FUNCTION lantern.pool(text) IS 'runs one POOL statement, which reads or edits the wording';

-- The rest is called by the SQL that POOL compiles to.

-- SQL would take an empty subquery for null, and so erase the attribute.
CREATE FUNCTION lantern.pool_found(attribute text, found_values text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF found_values = '{}' THEN
        RAISE no_data_found USING
            MESSAGE = format('the subquery for %s found no operator', upper(attribute));
    END IF;
    RETURN found_values;
END
$$;

CREATE FUNCTION lantern.pool_single(attribute text, found_values text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (SELECT count(DISTINCT coalesce(it, '')) FROM unnest(found_values) AS it) > 1 THEN
        RAISE cardinality_violation USING
            MESSAGE = format('%s takes one value, but was given several', upper(attribute));
    END IF;
    RETURN coalesce(found_values[1], '');
END
$$;

CREATE FUNCTION lantern.pool_descriptions(found_values text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    kept text[] := ARRAY(SELECT it FROM unnest(found_values) WITH ORDINALITY AS listed(it, place)
                         WHERE it IS NOT NULL GROUP BY it ORDER BY min(place));
BEGIN
    IF kept = '{}' THEN
        RAISE invalid_object_definition USING
            MESSAGE = 'an operator needs at least one DESC',
            HINT = 'RESET POPERATOR brings the built-in wording back.';
    END IF;
    RETURN kept;
END
$$;
-- Row counts from a learned model. Everything here runs with the caller's privileges.

-- No search_path is set, because the condition needs the caller's. So every name is qualified.
CREATE FUNCTION lantern.estimate_rows(relation regclass, condition text) RETURNS double precision
LANGUAGE plpgsql STRICT AS $$
DECLARE
    schema pg_catalog.name;
    name pg_catalog.name;
BEGIN
    SELECT nspname, relname INTO schema, name
    FROM pg_catalog.pg_class AS c
    JOIN pg_catalog.pg_namespace AS n ON n.oid OPERATOR(pg_catalog.=) c.relnamespace
    WHERE c.oid OPERATOR(pg_catalog.=) relation AND c.reltype OPERATOR(pg_catalog.<>) 0;
    IF NOT FOUND THEN
        RAISE wrong_object_type USING MESSAGE = pg_catalog.format('"%s" is not a table', relation);
    END IF;

    -- The planner resolves the condition's names and types and folds its constants. With only
    -- the table's row type to scan, no index or partition takes a part of the condition away.
    RETURN lantern.call_worker('rows', pg_catalog.json_build_object(
        'schema', schema, 'name', name, 'condition', condition,
        'explained', lantern.explain_once('VERBOSE', pg_catalog.format(
            E'SELECT FROM pg_catalog.unnest(NULL::%I.%I[]) AS %2$I WHERE\n%s',
            schema, name, condition)))::pg_catalog.text);
END
$$;
COMMENT ON FUNCTION lantern.estimate_rows IS
    'How many rows of a table meet a condition, by the model that "lantern learn rows" made';

-- The rest answers the worker and the trainer: see worker/lantern/models/rows.

CREATE FUNCTION lantern.row_model_columns(relation oid) RETURNS TABLE (name name, description json)
LANGUAGE plpgsql STABLE SET quote_all_identifiers = off
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- The column for an ICU locale has a different name in each version.
    locale text := (SELECT coalesce(it ->> 'datlocale', it ->> 'daticulocale', datcollate)
                    FROM pg_database AS d, to_jsonb(d) AS it WHERE datname = current_database());
BEGIN
    RETURN QUERY
    WITH RECURSIVE typed AS (
        SELECT attnum, attname, attcollation, atttypid AS type
        FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, attname, attcollation,
               (SELECT typbasetype FROM pg_type WHERE oid = type)
        FROM typed WHERE type <> 0
    )
    SELECT attname, json_build_object(
        'name', attname,
        'type', format_type(t.oid, -1),
        'kind', CASE WHEN t.oid = ANY ('{int2,int4,int8,numeric,float4,float8}'::regtype[])
                     THEN 'number'
                     WHEN t.oid = ANY ('{date,timestamp,timestamptz}'::regtype[]) THEN 'time'
                     WHEN t.oid = 'boolean'::regtype THEN 'boolean'
                     WHEN t.oid = ANY ('{text,varchar,bpchar,name,uuid,time}'::regtype[])
                          OR typtype = 'e' OR typname = 'citext' THEN 'text' END,
        'collation', nullif(attcollation, 0)::regcollation::text,
        'locale', CASE WHEN attcollation = 'pg_catalog.default'::regcollation THEN locale END,
        'bytewise', typname <> 'citext' AND NOT EXISTS (
            SELECT FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic),
        'labels', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid))
    FROM typed, LATERAL (SELECT * FROM pg_type WHERE oid = type AND typbasetype = 0 OFFSET 0) AS t
    ORDER BY attnum;
END
$$;
COMMENT ON FUNCTION lantern.row_model_columns IS 'Internal: a table''s columns, as a model sees them';

CREATE FUNCTION lantern.row_model_state(relation oid) RETURNS json
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        WITH RECURSIVE family (member) AS (
            SELECT relation
            UNION
            SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member
        )
        SELECT json_build_object(
            'identity', (SELECT oid FROM pg_database WHERE datname = current_database())
                        || '/' || relation,
            'pages', coalesce(sum(pages), 0),
            'counted', CASE WHEN every(reltuples >= 0 OR pages = 0)
                            THEN coalesce(sum(reltuples::float8) FILTER (WHERE pages > 0), 0) END,
            -- This session's own changes may not have been reported yet.
            'inserted', coalesce(sum(pg_stat_get_tuples_inserted(oid)
                                     + pg_stat_get_xact_tuples_inserted(oid)), 0),
            'updated', coalesce(sum(pg_stat_get_tuples_updated(oid)
                                    + pg_stat_get_xact_tuples_updated(oid)), 0),
            'deleted', coalesce(sum(pg_stat_get_tuples_deleted(oid)
                                    + pg_stat_get_xact_tuples_deleted(oid)), 0),
            'has_children', (SELECT count(*) > 1 FROM family),
            'partial_indexes', ARRAY(
                SELECT (SELECT relname FROM pg_class WHERE oid = indexrelid) FROM pg_index
                WHERE indrelid = ANY (ARRAY(TABLE family)) AND indpred IS NOT NULL))
        FROM pg_class,
             LATERAL (SELECT pg_relation_size(oid) / current_setting('block_size')::int
                      OFFSET 0) AS size (pages)
        WHERE oid = ANY (ARRAY(TABLE family)) AND relkind <> 'p');
END
$$;
COMMENT ON FUNCTION lantern.row_model_state IS 'Internal: what shows that a table has changed';

CREATE FUNCTION lantern.row_models(tables json) RETURNS json
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    asked record;
    model record;
    found_models json[] := '{}';
BEGIN
    FOR asked IN
        SELECT it.schema, it.name,
               (SELECT c.oid FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
                WHERE relname = it.name AND nspname = it.schema) AS oid
        FROM json_to_recordset(tables) AS it (schema name, name name)
    LOOP
        SELECT hash, columns INTO model FROM lantern.model_files
        WHERE kind = 'rows' AND name = 'default' AND relation = asked.oid;
        found_models := found_models || json_build_object(
            'schema', asked.schema, 'name', asked.name, 'oid', asked.oid::bigint,
            'hash', model.hash, 'names', coalesce(model.columns, '{}'),
            'columns', ARRAY(SELECT description FROM lantern.row_model_columns(asked.oid)
                             WHERE model.hash IS NOT NULL),
            'readable', has_table_privilege(asked.oid, 'SELECT')
                        AND NOT row_security_active(asked.oid));
    END LOOP;
    RETURN to_json(found_models);
END
$$;
COMMENT ON FUNCTION lantern.row_models IS 'Internal: the row models of some tables';

-- Only the server knows the session's time zone and date style, and a collation's order.
CREATE FUNCTION lantern.answer_rows(question json) RETURNS json
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET lock_timeout = 100 AS $$
DECLARE
    type text := question ->> 'type';
    answer json;
BEGIN
    CASE question ->> 'topic'
    WHEN 'models' THEN
        RETURN lantern.row_models(question -> 'tables');
    WHEN 'state' THEN
        RETURN lantern.row_model_state((question ->> 'oid')::oid);
    WHEN 'seconds' THEN
        EXECUTE format('SELECT json_agg(extract(epoch FROM it)::text) FROM unnest(ARRAY[%s]::%s[]) it',
                       question ->> 'moments', type::regtype) INTO answer;
    WHEN 'ranks' THEN
        EXECUTE format(
            'SELECT json_agg(json_build_array(rank, listed[rank:rank] = ARRAY[text::%1$s]))'
            ' FROM (SELECT ARRAY(SELECT json_array_elements_text($1)::%1$s) %2$s OFFSET 0) l (listed),'
            '      json_array_elements_text($2) AS text, width_bucket(text::%1$s, listed) AS rank',
            format_type(type::regtype, -1), 'COLLATE ' || (question ->> 'collation')::regcollation)
        INTO answer USING question -> 'listed', question -> 'texts';
    END CASE;
    RETURN answer;
END
$$;
COMMENT ON FUNCTION lantern.answer_rows IS 'Internal: what the worker asks while it estimates rows';

/*
 * Text models and hybrid queries.
 *
 * The functions that take a query have no search_path of their own, because the query is to have
 * the caller's. So they qualify what they use.
 */

CREATE FUNCTION lantern.extract(model text, document text, known jsonb DEFAULT NULL) RETURNS jsonb
LANGUAGE sql STABLE COST 1000 SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.call_worker('extract', json_build_object(
        'model', model, 'documents', json_build_array(json_build_array(document, known))
    )::text)::jsonb -> 0
$$;
COMMENT ON FUNCTION lantern.extract IS 'The attributes that a text model finds in a document';

-- They do the same. Their names, and `wanted`, are there to be told in the plan.
CREATE FUNCTION lantern.hybrid_join(model text, document text, known jsonb, wanted text[])
    RETURNS jsonb LANGUAGE c WINDOW STABLE COST 1000 AS 'MODULE_PATHNAME', 'lantern_hybrid';
COMMENT ON FUNCTION lantern.hybrid_join IS 'Internal: lantern.extract in batches';
CREATE FUNCTION lantern.hybrid_union(model text, document text, known jsonb, wanted text[])
    RETURNS jsonb LANGUAGE c WINDOW STABLE COST 1000 AS 'MODULE_PATHNAME', 'lantern_hybrid';
COMMENT ON FUNCTION lantern.hybrid_union IS 'Internal: lantern.extract in batches';

CREATE FUNCTION lantern.answers(extracted jsonb, attribute text) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_agg(answer) FROM jsonb_array_elements_text(nullif($1 -> $2, 'null')) AS answer
$$;
COMMENT ON FUNCTION lantern.answers IS 'Internal: an attribute that has several answers';

CREATE FUNCTION lantern.result_columns(query text) RETURNS json
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'lantern_result_columns';
COMMENT ON FUNCTION lantern.result_columns IS 'Internal: the names and types that a SELECT gives';

CREATE FUNCTION lantern.hybrid_sql(query text, model text DEFAULT NULL, text_column text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    reply pg_catalog.json := lantern.call_worker(
        'hybrid', pg_catalog.json_build_array(query, model, text_column)::pg_catalog.text);
    rewritten pg_catalog.text := pg_catalog.json_extract_path_text(reply, 'sql');
    attributes pg_catalog.text := pg_catalog.json_extract_path_text(reply, 'attributes');
BEGIN
    PERFORM lantern.result_columns(rewritten);
    RETURN rewritten;
EXCEPTION WHEN undefined_column THEN
    IF attributes IS NULL THEN
        RAISE;
    END IF;
    RAISE undefined_column USING MESSAGE = SQLERRM, HINT = attributes;
END
$$;
COMMENT ON FUNCTION lantern.hybrid_sql IS 'A hybrid query as ordinary SQL';

-- An object has each key once, so a second "id" becomes "id (2)".
CREATE FUNCTION lantern.as_objects(query text, columns json) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT pg_catalog.to_jsonb(result.*) FROM (%s) AS result%s', query,
                  ' (' || string_agg(quote_ident(CASE WHEN nth = 1 THEN name
                                                 ELSE format('%s (%s)', name::varchar(50), nth) END),
                                     ', ' ORDER BY place) || ')')
    FROM (SELECT it ->> 0 AS name, place, row_number() OVER (PARTITION BY it ->> 0 ORDER BY place) AS nth
          FROM json_array_elements(columns) WITH ORDINALITY AS listed (it, place)) AS named
$$;
COMMENT ON FUNCTION lantern.as_objects IS 'Internal: a query that gives another''s rows as jsonb';

CREATE FUNCTION lantern.hybrid(query text, model text DEFAULT NULL, text_column text DEFAULT NULL)
RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE
    rewritten pg_catalog.text := lantern.hybrid_sql(query, model, text_column);
BEGIN
    RETURN QUERY EXECUTE lantern.as_objects(rewritten, lantern.result_columns(rewritten));
END
$$;
COMMENT ON FUNCTION lantern.hybrid IS 'Runs a SELECT that has HYBRID JOIN or HYBRID UNION';

-- ALTER DEFAULT PRIVILEGES is meant for an application's objects, but applies to an extension's as
-- well. So take back whatever it gave: the right to edit must be granted on purpose.
DO $$
DECLARE
    grantees pg_catalog.text;
BEGIN
    SELECT string_agg(DISTINCT grantee::regrole::text, ', ') INTO grantees
    FROM pg_default_acl, aclexplode(defaclacl)
    WHERE grantee NOT IN (0, defaclrole) AND pg_get_userbyid(defaclrole) = current_user;
    IF grantees IS NOT NULL THEN
        EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA lantern FROM %1$s;'
                       ' REVOKE ALL ON FUNCTION lantern.install_model, lantern.drop_model FROM %1$s;'
                       ' REVOKE CREATE ON SCHEMA lantern FROM %1$s', grantees);
    END IF;
END
$$;
REVOKE INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER ON ALL TABLES IN SCHEMA lantern
    FROM PUBLIC;
REVOKE ALL ON lantern.model_store FROM PUBLIC;
REVOKE CREATE ON SCHEMA lantern FROM PUBLIC;
DELETE FROM lantern.poem_builtin;
INSERT INTO lantern.poem_builtin
SELECT * FROM pg_catalog.jsonb_populate_recordset(NULL::lantern.poem_builtin, $json$[
{"source": "db2", "name": "tbscan", "type": "unary", "alias": "table scan", "defn": "Reads every row of a table, or of a result that a sort or a temporary table holds.", "cond": false, "targets": [], "plain": ["read all of $R1$"], "classic": ["perform table scan"], "user": []},
{"source": "db2", "name": "ixscan", "type": "unary", "alias": "index scan", "defn": "Reads the entries of an index between a start key and a stop key, or all of them if there are no such keys.", "cond": true, "targets": ["fetch", "ixand"], "plain": ["find the entries for $R1$ where $cond$ in the index $index$"], "classic": ["perform index scan"], "user": []},
{"source": "db2", "name": "eiscan", "type": "unary", "alias": "extended index scan", "defn": "Searches an index of a user-defined kind, such as a spatial one, over the ranges that its own function supplies.", "cond": true, "targets": [], "plain": ["search the extended index $index$ for the rows of $R1$ where $cond$"], "classic": ["perform extended index scan"], "user": []},
{"source": "db2", "name": "fetch", "type": "unary", "alias": null, "defn": "Goes to the table for the columns that an index lacks, using the row identifiers that the index gave.", "cond": false, "targets": [], "plain": ["fetch the identified rows from $R1$"], "classic": ["fetch"], "user": []},
{"source": "db2", "name": "ridscn", "type": "unary", "alias": "row identifier scan", "defn": "Reads a list of row identifiers that one or more index scans have gathered.", "cond": false, "targets": ["fetch"], "plain": ["read the row identifiers in $R1$"], "classic": ["perform row identifier scan"], "user": []},
{"source": "db2", "name": "ixand", "type": "unary", "alias": "index ANDing", "defn": "Uses bitmaps to keep the row identifiers that several index scans all found.", "cond": false, "targets": ["fetch"], "plain": ["keep the rows identified by all of $R1$"], "classic": ["perform index ANDing"], "user": []},
{"source": "db2", "name": "genrow", "type": "unary", "alias": "row generator", "defn": "Makes rows without reading a table, for example from a VALUES clause or an IN list.", "cond": false, "targets": [], "plain": ["generate the rows $values$"], "classic": ["generate $values$"], "user": []},
{"source": "db2", "name": "xscan", "type": "unary", "alias": "XML document scan", "defn": "Walks through XML documents to find the nodes that a path expression selects.", "cond": false, "targets": [], "plain": ["walk through the XML documents of $R1$"], "classic": ["perform XML document scan"], "user": []},
{"source": "db2", "name": "xiscan", "type": "unary", "alias": "XML index scan", "defn": "Searches an index over XML data for the documents that satisfy a predicate.", "cond": true, "targets": [], "plain": ["find the documents of $R1$ where $cond$ in the XML index $index$"], "classic": ["perform XML index scan"], "user": []},
{"source": "db2", "name": "xandor", "type": "unary", "alias": "XML index ANDing and ORing", "defn": "Combines the results of several XML index scans.", "cond": false, "targets": [], "plain": ["combine the XML index searches $R1$"], "classic": ["perform XML index ANDing and ORing"], "user": []},
{"source": "db2", "name": "nljoin", "type": "binary", "alias": "nested loop join", "defn": "Reads its inner input once for each row of its outer input.", "cond": true, "targets": [], "plain": ["pair $each2$ with $R1$ where $cond$"], "classic": ["perform nested loop join"], "user": []},
{"source": "db2", "name": "hsjoin", "type": "binary", "alias": "hash join", "defn": "Puts its inner input in a hash table, then looks up each row of its outer input there. It needs an equality to join on.", "cond": true, "targets": [], "plain": ["look up $each2$ in a hash table of $R1$, matching $match$"], "classic": ["perform hash join"], "user": []},
{"source": "db2", "name": "msjoin", "type": "binary", "alias": "merge scan join", "defn": "Reads two inputs that are in order of the join columns side by side, pairing equal values.", "cond": true, "targets": [], "plain": ["walk through $R2$ and $R1$ side by side in key order, matching $match$"], "classic": ["perform merge scan join"], "user": []},
{"source": "db2", "name": "zzjoin", "type": "binary", "alias": "zigzag join", "defn": "Joins a fact table to two or more dimension tables at once. It probes a multi-column index of the fact table with combinations of dimension keys, and uses the next key in the index to skip combinations that cannot match.", "cond": true, "targets": [], "plain": ["zigzag between $R2$ and the index of $R1$ to find the rows where $cond$"], "classic": ["perform zigzag join"], "user": []},
{"source": "db2", "name": "filter", "type": "unary", "alias": null, "defn": "Applies predicates that no operator below it could apply.", "cond": true, "targets": ["tbscan"], "plain": ["keep the rows of $R1$ where $cond$"], "classic": ["filter"], "user": []},
{"source": "db2", "name": "sort", "type": "unary", "alias": null, "defn": "Puts rows in order. It can also remove duplicates, or begin an aggregation, as it goes.", "cond": false, "targets": ["msjoin", "grpby", "unique"], "plain": ["sort $R1$ by $keys$"], "classic": ["sort"], "user": []},
{"source": "db2", "name": "temp", "type": "unary", "alias": "temporary table", "defn": "Stores a result in a temporary table, so that it can be read more than once.", "cond": false, "targets": ["nljoin"], "plain": ["store $R1$ for rereading"], "classic": ["store"], "user": []},
{"source": "db2", "name": "grpby", "type": "unary", "alias": "group by", "defn": "Forms groups of rows and computes aggregate functions for each.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform grouping"], "user": []},
{"source": "db2", "name": "unique", "type": "unary", "alias": null, "defn": "Removes rows that repeat the values of certain columns.", "cond": false, "targets": [], "plain": ["remove duplicates from $R1$"], "classic": ["perform duplicate removal"], "user": []},
{"source": "db2", "name": "union", "type": "unary", "alias": null, "defn": "Returns the rows of several inputs as one stream.", "cond": false, "targets": [], "plain": ["put together $R1$"], "classic": ["perform union"], "user": []},
{"source": "db2", "name": "tq", "type": "unary", "alias": "table queue", "defn": "Passes rows between agents, which may be in the same database partition or in different ones.", "cond": false, "targets": [], "plain": ["pass $R1$ between agents"], "classic": ["perform table queue transfer"], "user": []},
{"source": "db2", "name": "ctq", "type": "unary", "alias": "column-organized table queue", "defn": "Marks where rows cross between column-organized and row-organized processing.", "cond": false, "targets": [], "plain": ["pass $R1$ between column-organized and row-organized processing"], "classic": ["perform column-organized transfer"], "user": []},
{"source": "db2", "name": "rebal", "type": "unary", "alias": "rebalance", "defn": "Shares rows out again among parallel subagents, so that each has a like amount of work.", "cond": false, "targets": [], "plain": ["share $R1$ evenly among the subagents"], "classic": ["rebalance"], "user": []},
{"source": "db2", "name": "ship", "type": "unary", "alias": null, "defn": "Sends part of the query to a remote relational source in a federated system, and returns its rows.", "cond": false, "targets": [], "plain": ["fetch $R1$ from its remote source"], "classic": ["perform remote query"], "user": []},
{"source": "db2", "name": "rpd", "type": "unary", "alias": "remote pushdown", "defn": "Gets rows from a remote source that is not relational, through its wrapper.", "cond": false, "targets": [], "plain": ["fetch $R1$ through its wrapper"], "classic": ["perform remote pushdown"], "user": []},
{"source": "db2", "name": "return", "type": "unary", "alias": null, "defn": "Hands the query's result to the application. It is the top of every plan.", "cond": false, "targets": [], "plain": ["return $R1$"], "classic": ["return"], "user": []},
{"source": "db2", "name": "insert", "type": "unary", "alias": null, "defn": "Adds rows to a table.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform insert"], "user": []},
{"source": "db2", "name": "update", "type": "unary", "alias": null, "defn": "Changes values in the rows that its input identifies.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform update"], "user": []},
{"source": "db2", "name": "delete", "type": "unary", "alias": null, "defn": "Removes the rows that its input identifies from a table.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform delete"], "user": []},
{"source": "pg", "name": "seqscan", "type": "unary", "alias": "sequential scan", "defn": "Reads a table page by page and tests every row. It is the cheapest way to get a large part of a table.", "cond": false, "targets": [], "plain": ["read all of $R1$"], "classic": ["perform sequential scan"], "user": []},
{"source": "pg", "name": "samplescan", "type": "unary", "alias": "sample scan", "defn": "Reads a random part of a table, as TABLESAMPLE asks.", "cond": false, "targets": [], "plain": ["read a sample of $R1$"], "classic": ["perform sample scan"], "user": []},
{"source": "pg", "name": "indexscan", "type": "unary", "alias": "index scan", "defn": "Finds entries in an index and fetches each one's row from the table. It suits a few rows, or rows wanted in the index's order.", "cond": true, "targets": [], "plain": ["use the index $index$ to find the rows of $R1$ where $cond$"], "classic": ["perform index scan"], "user": []},
{"source": "pg", "name": "indexonlyscan", "type": "unary", "alias": "index-only scan", "defn": "Answers from an index that holds every column needed. It visits the table only for pages that VACUUM has not marked as visible to all.", "cond": true, "targets": [], "plain": ["use the index $index$ to find the rows of $R1$ where $cond$"], "classic": ["perform index only scan"], "user": []},
{"source": "pg", "name": "bitmapindexscan", "type": "unary", "alias": "bitmap index scan", "defn": "Searches an index and notes where the matching rows lie in the table, without fetching them yet.", "cond": true, "targets": ["bitmapheapscan"], "plain": ["use the index $index$ to mark the rows of $R1$ where $cond$"], "classic": ["perform bitmap index scan"], "user": []},
{"source": "pg", "name": "bitmapand", "type": "unary", "alias": "bitmap AND", "defn": "Combines several index searches, keeping the row locations that all of them found.", "cond": false, "targets": ["bitmapheapscan"], "plain": ["keep only the marks common to $R1$"], "classic": ["intersect the bitmaps $R1$"], "user": []},
{"source": "pg", "name": "bitmapor", "type": "unary", "alias": "bitmap OR", "defn": "Combines several index searches, keeping the row locations that any of them found.", "cond": false, "targets": ["bitmapheapscan"], "plain": ["pool the marks of $R1$"], "classic": ["unite the bitmaps $R1$"], "user": []},
{"source": "pg", "name": "bitmapheapscan", "type": "unary", "alias": "bitmap scan", "defn": "Fetches the rows that index searches have marked, in table order, so that each page is read only once.", "cond": false, "targets": [], "plain": ["fetch the marked rows from $R1$"], "classic": ["perform bitmap heap scan"], "user": []},
{"source": "pg", "name": "tidscan", "type": "unary", "alias": "TID scan", "defn": "Fetches rows straight from their physical addresses (ctid).", "cond": true, "targets": [], "plain": ["fetch rows of $R1$ by their physical address, where $cond$"], "classic": ["perform TID scan"], "user": []},
{"source": "pg", "name": "tidrangescan", "type": "unary", "alias": "TID range scan", "defn": "Reads only the pages of a table that lie in a range of physical addresses (ctid).", "cond": true, "targets": [], "plain": ["read the stretch of $R1$ where $cond$"], "classic": ["perform TID range scan"], "user": []},
{"source": "pg", "name": "subqueryscan", "type": "unary", "alias": "subquery scan", "defn": "Passes on the rows of a subquery in FROM, under the subquery's name.", "cond": false, "targets": [], "plain": ["take $R1$ as the subquery $values$"], "classic": ["perform subquery scan"], "user": []},
{"source": "pg", "name": "functionscan", "type": "unary", "alias": "function scan", "defn": "Calls a function in FROM and reads its result like a table.", "cond": false, "targets": [], "plain": ["call $R1$ and read its result"], "classic": ["perform function scan"], "user": []},
{"source": "pg", "name": "tablefunctionscan", "type": "unary", "alias": "table function scan", "defn": "Turns a document into rows with XMLTABLE or JSON_TABLE.", "cond": false, "targets": [], "plain": ["turn a document into rows with $R1$"], "classic": ["perform table function scan"], "user": []},
{"source": "pg", "name": "valuesscan", "type": "unary", "alias": "values scan", "defn": "Reads rows that are written out in the query.", "cond": false, "targets": [], "plain": ["read $R1$"], "classic": ["perform values scan"], "user": []},
{"source": "pg", "name": "ctescan", "type": "unary", "alias": "CTE scan", "defn": "Reads the result of a WITH query (a common table expression), which is computed once and stored for all of its readers.", "cond": false, "targets": [], "plain": ["read the stored rows of $R1$"], "classic": ["perform CTE scan"], "user": []},
{"source": "pg", "name": "namedtuplestorescan", "type": "unary", "alias": "named tuplestore scan", "defn": "Reads rows that the server holds under a name, such as a trigger's transition table.", "cond": false, "targets": [], "plain": ["read the rows held under the name $R1$"], "classic": ["perform named tuplestore scan"], "user": []},
{"source": "pg", "name": "worktablescan", "type": "unary", "alias": "work table scan", "defn": "Reads the rows that the previous round of a recursive query found.", "cond": false, "targets": [], "plain": ["read the rows that the previous round added to $R1$"], "classic": ["perform work table scan"], "user": []},
{"source": "pg", "name": "foreignscan", "type": "unary", "alias": "foreign scan", "defn": "Asks a foreign data wrapper for rows that are kept outside this database.", "cond": false, "targets": [], "plain": ["fetch the rows of $R1$ from its foreign source"], "classic": ["perform foreign scan"], "user": []},
{"source": "pg", "name": "customscan", "type": "unary", "alias": "custom scan", "defn": "An operator that an extension supplies.", "cond": false, "targets": [], "plain": ["run an extension's own operator on $R1$"], "classic": ["perform custom scan"], "user": []},
{"source": "pg", "name": "result", "type": "unary", "alias": null, "defn": "Computes values that need no table, or passes rows on after a test that is made just once.", "cond": false, "targets": [], "plain": ["compute $values$"], "classic": ["compute $values$"], "user": []},
{"source": "pg", "name": "nestedloop", "type": "binary", "alias": "nested loop", "defn": "Runs its inner side once for each row of its outer side. It is quick when the outer rows are few or an index serves the inner side.", "cond": true, "targets": [], "plain": ["compare $each2$ with $each1$, matching those where $cond$"], "classic": ["perform nested loop join"], "user": []},
{"source": "pg", "name": "hashjoin", "type": "binary", "alias": "hash join", "defn": "Builds a hash table from one input, then finds the partners of each row of the other with one lookup. It works only for equality.", "cond": true, "targets": [], "plain": ["look up $each2$ in $R1$, matching $match$"], "classic": ["perform hash join"], "user": []},
{"source": "pg", "name": "mergejoin", "type": "binary", "alias": "merge join", "defn": "Walks through two inputs that are sorted on the join key, side by side, pairing equal keys.", "cond": true, "targets": [], "plain": ["walk through $R2$ alongside $R1$, matching $match$"], "classic": ["perform merge join"], "user": []},
{"source": "pg", "name": "hash", "type": "unary", "alias": null, "defn": "Loads rows into the hash table that a hash join searches. If they do not fit in memory, it works in batches on disk.", "cond": false, "targets": ["hashjoin"], "plain": ["put $R1$ in a hash table"], "classic": ["hash"], "user": []},
{"source": "pg", "name": "materialize", "type": "unary", "alias": null, "defn": "Stores its input, so that the rows can be read again without being computed again.", "cond": false, "targets": ["nestedloop", "mergejoin"], "plain": ["store $R1$ for reuse"], "classic": ["materialize"], "user": []},
{"source": "pg", "name": "memoize", "type": "unary", "alias": null, "defn": "Caches what the inner side of a nested loop gave for each key, so that a repeated key needs no new lookup.", "cond": false, "targets": ["nestedloop"], "plain": ["cache $R1$, so that they are worked out only for a new value of $keys$"], "classic": ["memoize"], "user": []},
{"source": "pg", "name": "sort", "type": "unary", "alias": null, "defn": "Reads all of its input and puts it in order, in memory if it fits in work_mem and on disk if not. NULL counts as the highest value. Under a LIMIT it can keep just the leading rows (top-N).", "cond": false, "targets": ["mergejoin", "groupaggregate", "group", "unique", "windowagg", "setop", "limit"], "plain": ["sort $R1$ by $keys$"], "classic": ["sort"], "user": []},
{"source": "pg", "name": "incrementalsort", "type": "unary", "alias": "incremental sort", "defn": "Finishes sorting rows that are already in order on the leading keys, one small batch at a time.", "cond": false, "targets": ["mergejoin", "groupaggregate", "group", "unique", "windowagg", "limit"], "plain": ["sort $R1$ by $keys$"], "classic": ["perform incremental sort"], "user": []},
{"source": "pg", "name": "aggregate", "type": "unary", "alias": null, "defn": "Boils all of its input down to one row, with functions such as count and sum.", "cond": false, "targets": [], "plain": ["compute $values$ over $R1$"], "classic": ["perform aggregate"], "user": []},
{"source": "pg", "name": "groupaggregate", "type": "unary", "alias": "sorted aggregate", "defn": "Forms groups from sorted rows, finishing each group when the key changes.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform aggregate"], "user": []},
{"source": "pg", "name": "hashaggregate", "type": "unary", "alias": "hash aggregate", "defn": "Forms groups in a hash table with an entry for each group, so that its input need not be sorted.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform hash aggregate"], "user": []},
{"source": "pg", "name": "mixedaggregate", "type": "unary", "alias": "mixed aggregate", "defn": "Computes several groupings in one pass over its input, some in hash tables and the rest without.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform mixed aggregate"], "user": []},
{"source": "pg", "name": "group", "type": "unary", "alias": null, "defn": "Forms groups from sorted rows, for a GROUP BY that has no aggregate function.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform grouping"], "user": []},
{"source": "pg", "name": "windowagg", "type": "unary", "alias": "window aggregate", "defn": "Computes window functions, which give each row a value drawn from related rows without merging them.", "cond": false, "targets": [], "plain": ["compute $values$ for $each1$"], "classic": ["perform window aggregate"], "user": []},
{"source": "pg", "name": "unique", "type": "unary", "alias": null, "defn": "Removes duplicates from sorted rows by comparing each row with the one before it.", "cond": false, "targets": [], "plain": ["remove duplicates from $R1$"], "classic": ["perform duplicate removal"], "user": []},
{"source": "pg", "name": "limit", "type": "unary", "alias": null, "defn": "Skips the rows that OFFSET asks it to, and stops its input once it has as many as LIMIT allows.", "cond": false, "targets": [], "plain": ["keep only $values$ of $R1$"], "classic": ["perform limit"], "user": []},
{"source": "pg", "name": "projectset", "type": "unary", "alias": "project set", "defn": "Calls set-returning functions in the select list, so that one input row can become many.", "cond": false, "targets": [], "plain": ["expand $each1$ into the rows that come from $values$"], "classic": ["perform set projection"], "user": []},
{"source": "pg", "name": "append", "type": "unary", "alias": null, "defn": "Returns the rows of several inputs as one stream, for UNION ALL or the partitions of a table.", "cond": false, "targets": [], "plain": ["put $R1$ together"], "classic": ["append"], "user": []},
{"source": "pg", "name": "mergeappend", "type": "unary", "alias": "merge append", "defn": "Interleaves several sorted inputs so that the whole stays sorted.", "cond": false, "targets": [], "plain": ["merge $R1$, keeping them in order of $keys$"], "classic": ["perform merge append"], "user": []},
{"source": "pg", "name": "recursiveunion", "type": "binary", "alias": "recursive union", "defn": "Runs a WITH RECURSIVE query. It takes the starting rows, then repeats the recursive part on each round's new rows until there are none.", "cond": false, "targets": [], "plain": ["collect $R2$ and those that $R1$ found round by round"], "classic": ["perform recursive union"], "user": []},
{"source": "pg", "name": "setop", "type": "unary", "alias": "sorted set operation", "defn": "Computes INTERSECT or EXCEPT by comparing sorted rows.", "cond": false, "targets": [], "plain": ["compare $R1$"], "classic": ["perform set operation"], "user": []},
{"source": "pg", "name": "hashsetop", "type": "unary", "alias": "hashed set operation", "defn": "Computes INTERSECT or EXCEPT by counting equal rows in a hash table.", "cond": false, "targets": [], "plain": ["compare $R1$"], "classic": ["perform hashed set operation"], "user": []},
{"source": "pg", "name": "gather", "type": "unary", "alias": null, "defn": "Starts parallel workers that run the plan below it, and collects their rows in no fixed order. The leader, which is the query's own process, usually helps.", "cond": false, "targets": [], "plain": ["collect $R1$ from $values$"], "classic": ["gather"], "user": []},
{"source": "pg", "name": "gathermerge", "type": "unary", "alias": "gather merge", "defn": "Starts parallel workers that run the plan below it, and merges their sorted rows into one sorted stream.", "cond": false, "targets": [], "plain": ["merge $R1$ from $values$, keeping them in order"], "classic": ["perform gather merge"], "user": []},
{"source": "pg", "name": "lockrows", "type": "unary", "alias": "lock rows", "defn": "Locks each row that passes, as FOR UPDATE or FOR SHARE asks.", "cond": false, "targets": [], "plain": ["lock $R1$"], "classic": ["lock"], "user": []},
{"source": "pg", "name": "insert", "type": "unary", "alias": null, "defn": "Adds rows to a table and its indexes.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform insert"], "user": []},
{"source": "pg", "name": "update", "type": "unary", "alias": null, "defn": "Writes a new version of each row. The old version stays until it is vacuumed away.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform update"], "user": []},
{"source": "pg", "name": "delete", "type": "unary", "alias": null, "defn": "Marks rows as deleted. Their space is freed when they are vacuumed away.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform delete"], "user": []},
{"source": "pg", "name": "merge", "type": "unary", "alias": null, "defn": "Inserts, updates or deletes for each row, as the WHEN clauses of a MERGE decide.", "cond": false, "targets": [], "plain": ["for $each1$, change $values$ as the WHEN clauses say"], "classic": ["perform merge"], "user": []},
{"source": "sqlserver", "name": "tablescan", "type": "unary", "alias": "table scan", "defn": "Reads a heap, which is a table without a clustered index, page by page.", "cond": false, "targets": [], "plain": ["read all of $R1$"], "classic": ["perform table scan"], "user": []},
{"source": "sqlserver", "name": "clusteredindexscan", "type": "unary", "alias": "clustered index scan", "defn": "Reads a table from end to end through its clustered index, which holds the rows themselves.", "cond": false, "targets": [], "plain": ["read all of $R1$"], "classic": ["perform clustered index scan"], "user": []},
{"source": "sqlserver", "name": "clusteredindexseek", "type": "unary", "alias": "clustered index seek", "defn": "Goes down the clustered index straight to the rows that have the wanted keys.", "cond": true, "targets": [], "plain": ["find the rows of $R1$ where $cond$ through the index $index$"], "classic": ["perform clustered index seek"], "user": []},
{"source": "sqlserver", "name": "indexscan", "type": "unary", "alias": "index scan", "defn": "Reads a nonclustered index from end to end. It is usually narrower than its table.", "cond": false, "targets": [], "plain": ["read $R1$ from the index $index$"], "classic": ["perform index scan"], "user": []},
{"source": "sqlserver", "name": "indexseek", "type": "unary", "alias": "index seek", "defn": "Goes down a nonclustered index straight to the entries that have the wanted keys.", "cond": true, "targets": [], "plain": ["find the entries for $R1$ where $cond$ in the index $index$"], "classic": ["perform index seek"], "user": []},
{"source": "sqlserver", "name": "columnstoreindexscan", "type": "unary", "alias": "columnstore index scan", "defn": "Reads only the wanted columns from compressed groups of rows, skipping groups that cannot qualify.", "cond": false, "targets": [], "plain": ["read $R1$ from the columnstore index $index$"], "classic": ["perform columnstore index scan"], "user": []},
{"source": "sqlserver", "name": "keylookup", "type": "unary", "alias": "key lookup", "defn": "Fetches from the clustered index the columns that a nonclustered index lacks, one row at a time.", "cond": false, "targets": [], "plain": ["fetch the rest of the row from $R1$"], "classic": ["perform key lookup"], "user": []},
{"source": "sqlserver", "name": "ridlookup", "type": "unary", "alias": "RID lookup", "defn": "Fetches from a heap the columns that an index lacks, going to each row's physical address.", "cond": false, "targets": [], "plain": ["fetch the rest of the row from $R1$"], "classic": ["perform RID lookup"], "user": []},
{"source": "sqlserver", "name": "constantscan", "type": "unary", "alias": "constant scan", "defn": "Produces rows that are written out in the query or made up by the optimizer.", "cond": false, "targets": [], "plain": ["make rows without reading a table"], "classic": ["perform constant scan"], "user": []},
{"source": "sqlserver", "name": "table-valuedfunction", "type": "unary", "alias": "table-valued function", "defn": "Calls a function that returns rows.", "cond": false, "targets": [], "plain": ["call $values$"], "classic": ["call the table-valued function $values$"], "user": []},
{"source": "sqlserver", "name": "insertedscan", "type": "unary", "alias": "inserted scan", "defn": "Reads the new versions of the rows for which a trigger fired.", "cond": false, "targets": [], "plain": ["read the new rows of $R1$ for which the trigger fired"], "classic": ["perform inserted scan"], "user": []},
{"source": "sqlserver", "name": "deletedscan", "type": "unary", "alias": "deleted scan", "defn": "Reads the old versions of the rows for which a trigger fired.", "cond": false, "targets": [], "plain": ["read the old rows of $R1$ for which the trigger fired"], "classic": ["perform deleted scan"], "user": []},
{"source": "sqlserver", "name": "parametertablescan", "type": "unary", "alias": "parameter table scan", "defn": "Reads rows that were handed to the statement, as in INSERT ... EXEC.", "cond": false, "targets": [], "plain": ["read the rows that were handed to the statement"], "classic": ["perform parameter table scan"], "user": []},
{"source": "sqlserver", "name": "logrowscan", "type": "unary", "alias": "log row scan", "defn": "Reads records from the transaction log.", "cond": false, "targets": [], "plain": ["read records from the transaction log"], "classic": ["perform log row scan"], "user": []},
{"source": "sqlserver", "name": "nestedloops", "type": "binary", "alias": "nested loops", "defn": "Runs its inner input once for each row of its outer input. It is quick when the outer rows are few and an index serves the inner input.", "cond": true, "targets": [], "plain": ["pair $each2$ with $R1$ where $cond$"], "classic": ["perform nested loops join"], "user": []},
{"source": "sqlserver", "name": "hashmatch", "type": "binary", "alias": "hash match", "defn": "Builds a hash table from its first input. A join then looks up each row of the second input in it; an aggregate keeps an entry for each group.", "cond": true, "targets": [], "plain": ["put $R1$ in a hash table and look up $each2$ in it, matching $cond$"], "classic": ["perform hash match"], "user": []},
{"source": "sqlserver", "name": "mergejoin", "type": "binary", "alias": "merge join", "defn": "Walks through two sorted inputs side by side, to pair equal keys or to combine the inputs in order.", "cond": true, "targets": [], "plain": ["walk through $R2$ and $R1$ side by side in key order, matching $cond$"], "classic": ["perform merge join"], "user": []},
{"source": "sqlserver", "name": "adaptivejoin", "type": "binary", "alias": "adaptive join", "defn": "Counts the rows of its first input, and only then chooses between a hash join and nested loops.", "cond": true, "targets": [], "plain": ["join $R1$ to $R2$, matching $cond$"], "classic": ["perform adaptive join"], "user": []},
{"source": "sqlserver", "name": "bitmap", "type": "unary", "alias": null, "defn": "Notes a join's keys in a compact filter, with which the join's other input can drop rows early.", "cond": false, "targets": [], "plain": ["note the values of $keys$ in $R1$ in a bitmap, to weed out rows on the other side of the join"], "classic": ["create a bitmap"], "user": []},
{"source": "sqlserver", "name": "batchhashtablebuild", "type": "unary", "alias": "batch hash table build", "defn": "Builds the hash table that a hash join in batch mode searches.", "cond": false, "targets": ["hashmatch"], "plain": ["build a hash table from $R1$"], "classic": ["hash"], "user": []},
{"source": "sqlserver", "name": "sort", "type": "unary", "alias": null, "defn": "Reads all of its input and puts it in order, using tempdb if its memory runs out. It can also drop duplicates, or keep only the leading rows.", "cond": false, "targets": [], "plain": ["sort $R1$ by $keys$"], "classic": ["sort"], "user": []},
{"source": "sqlserver", "name": "top", "type": "unary", "alias": null, "defn": "Stops its input once it has as many rows as TOP or FETCH allows.", "cond": false, "targets": [], "plain": ["keep only $values$ of $R1$"], "classic": ["perform top"], "user": []},
{"source": "sqlserver", "name": "streamaggregate", "type": "unary", "alias": "stream aggregate", "defn": "Forms groups from sorted rows, finishing each when the key changes, or boils all of its input down to one row.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform stream aggregate"], "user": []},
{"source": "sqlserver", "name": "segment", "type": "unary", "alias": null, "defn": "Marks the row at which each group of sorted rows starts, for the operator after it.", "cond": false, "targets": [], "plain": ["mark where each value of $keys$ starts in $R1$"], "classic": ["segment"], "user": []},
{"source": "sqlserver", "name": "sequenceproject", "type": "unary", "alias": "sequence project", "defn": "Computes functions such as ROW_NUMBER and RANK, which depend on a row's place in its group.", "cond": false, "targets": [], "plain": ["go through $R1$ in order"], "classic": ["perform sequence project"], "user": []},
{"source": "sqlserver", "name": "windowaggregate", "type": "unary", "alias": "window aggregate", "defn": "Computes window functions in batch mode.", "cond": false, "targets": [], "plain": ["look at the window of $each1$"], "classic": ["perform window aggregate"], "user": []},
{"source": "sqlserver", "name": "windowspool", "type": "unary", "alias": "window spool", "defn": "Follows each row with the rows of its window frame, for an aggregate to sum up.", "cond": false, "targets": [], "plain": ["expand $each1$ into the rows of its window frame"], "classic": ["perform window spool"], "user": []},
{"source": "sqlserver", "name": "rank", "type": "unary", "alias": null, "defn": "Ranks rows.", "cond": false, "targets": [], "plain": ["rank $R1$"], "classic": ["rank"], "user": []},
{"source": "sqlserver", "name": "computescalar", "type": "unary", "alias": "compute scalar", "defn": "Defines new values for each row. The work is often put off until a later operator needs them.", "cond": false, "targets": [], "plain": ["compute $values$ for $each1$"], "classic": ["perform compute scalar"], "user": []},
{"source": "sqlserver", "name": "filter", "type": "unary", "alias": null, "defn": "Passes on only the rows that meet a condition. With a startup condition, it does not even run its input unless that holds.", "cond": true, "targets": [], "plain": ["of $R1$, keep those where $cond$"], "classic": ["filter"], "user": []},
{"source": "sqlserver", "name": "assert", "type": "unary", "alias": null, "defn": "Raises an error if a row breaks a rule, such as a constraint, or a subquery's duty to give one row.", "cond": false, "targets": [], "plain": ["check $each1$, raising an error unless $values$ gives NULL"], "classic": ["perform assert"], "user": []},
{"source": "sqlserver", "name": "foreignkeyreferencescheck", "type": "unary", "alias": "foreign key references check", "defn": "Checks in one operator all the foreign keys that refer to a table.", "cond": false, "targets": [], "plain": ["check the foreign keys that refer to $R1$"], "classic": ["check the foreign key references"], "user": []},
{"source": "sqlserver", "name": "udx", "type": "unary", "alias": "UDX", "defn": "An extended operator, which does XML, XQuery or JSON work.", "cond": false, "targets": [], "plain": ["run the extended operator $values$ on $R1$"], "classic": ["perform extended operation"], "user": []},
{"source": "sqlserver", "name": "mergeinterval", "type": "unary", "alias": "merge interval", "defn": "Joins overlapping ranges of keys, so that an index seek finds no row twice.", "cond": false, "targets": [], "plain": ["join up the key ranges in $R1$ that overlap"], "classic": ["perform merge interval"], "user": []},
{"source": "sqlserver", "name": "tablespool", "type": "unary", "alias": "table spool", "defn": "Stores rows in tempdb, to be read again or to keep a write from meeting its own changes.", "cond": false, "targets": [], "plain": ["store $R1$ in tempdb"], "classic": ["spool"], "user": []},
{"source": "sqlserver", "name": "indexspool", "type": "unary", "alias": "index spool", "defn": "Stores rows in tempdb with an index that lasts only as long as the statement.", "cond": false, "targets": [], "plain": ["store $R1$ in tempdb with a temporary index"], "classic": ["perform index spool"], "user": []},
{"source": "sqlserver", "name": "rowcountspool", "type": "unary", "alias": "row count spool", "defn": "Remembers only how many rows its input had, for a test of whether any exist.", "cond": false, "targets": [], "plain": ["remember the number of $R1$"], "classic": ["perform row count spool"], "user": []},
{"source": "sqlserver", "name": "concatenation", "type": "unary", "alias": null, "defn": "Returns the rows of its inputs one input after another, as for UNION ALL.", "cond": false, "targets": [], "plain": ["put together $R1$"], "classic": ["concatenate"], "user": []},
{"source": "sqlserver", "name": "sequence", "type": "unary", "alias": null, "defn": "Runs its inputs in turn, and returns only the rows of the last.", "cond": false, "targets": [], "plain": ["having run them in turn, pass on the last of $R1$"], "classic": ["perform sequence"], "user": []},
{"source": "sqlserver", "name": "switch", "type": "unary", "alias": null, "defn": "Chooses which one of its inputs to run.", "cond": false, "targets": [], "plain": ["choose one of $R1$ and pass on its rows"], "classic": ["perform switch"], "user": []},
{"source": "sqlserver", "name": "parallelism", "type": "unary", "alias": null, "defn": "Moves rows between threads. It hands them out, deals them again, or gathers them into one stream.", "cond": false, "targets": [], "plain": ["move $R1$ between threads"], "classic": ["perform exchange"], "user": []},
{"source": "sqlserver", "name": "split", "type": "unary", "alias": null, "defn": "Turns each update into a delete and an insert, so that an index can be changed in key order.", "cond": false, "targets": [], "plain": ["split each update in $R1$ into a delete and an insert"], "classic": ["split"], "user": []},
{"source": "sqlserver", "name": "collapse", "type": "unary", "alias": null, "defn": "Turns a delete and an insert of the same key back into one update.", "cond": false, "targets": [], "plain": ["turn each delete and insert of one key in $R1$ into an update"], "classic": ["collapse"], "user": []},
{"source": "sqlserver", "name": "tableinsert", "type": "unary", "alias": "table insert", "defn": "Adds rows to a heap.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform table insert"], "user": []},
{"source": "sqlserver", "name": "tableupdate", "type": "unary", "alias": "table update", "defn": "Changes rows of a heap.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform table update"], "user": []},
{"source": "sqlserver", "name": "tabledelete", "type": "unary", "alias": "table delete", "defn": "Removes rows from a heap.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform table delete"], "user": []},
{"source": "sqlserver", "name": "tablemerge", "type": "unary", "alias": "table merge", "defn": "Applies a MERGE's inserts, updates and deletes to a heap.", "cond": false, "targets": [], "plain": ["apply the MERGE's changes to $values$ for $each1$"], "classic": ["perform table merge"], "user": []},
{"source": "sqlserver", "name": "clusteredindexinsert", "type": "unary", "alias": "clustered index insert", "defn": "Adds rows to a table that is stored as a clustered index.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform clustered index insert"], "user": []},
{"source": "sqlserver", "name": "clusteredindexupdate", "type": "unary", "alias": "clustered index update", "defn": "Changes rows of a table that is stored as a clustered index.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform clustered index update"], "user": []},
{"source": "sqlserver", "name": "clusteredindexdelete", "type": "unary", "alias": "clustered index delete", "defn": "Removes rows from a table that is stored as a clustered index.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform clustered index delete"], "user": []},
{"source": "sqlserver", "name": "clusteredindexmerge", "type": "unary", "alias": "clustered index merge", "defn": "Applies a MERGE's inserts, updates and deletes to a table that is stored as a clustered index.", "cond": false, "targets": [], "plain": ["apply the MERGE's changes to $values$ for $each1$"], "classic": ["perform clustered index merge"], "user": []},
{"source": "sqlserver", "name": "indexinsert", "type": "unary", "alias": "index insert", "defn": "Adds rows to one nonclustered index.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform index insert"], "user": []},
{"source": "sqlserver", "name": "indexupdate", "type": "unary", "alias": "index update", "defn": "Changes rows of one nonclustered index.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform index update"], "user": []},
{"source": "sqlserver", "name": "indexdelete", "type": "unary", "alias": "index delete", "defn": "Removes rows from one nonclustered index.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform index delete"], "user": []},
{"source": "sqlserver", "name": "indexmerge", "type": "unary", "alias": "index merge", "defn": "Applies a MERGE's inserts, updates and deletes to one nonclustered index.", "cond": false, "targets": [], "plain": ["apply the MERGE's changes to $values$ for $each1$"], "classic": ["perform index merge"], "user": []},
{"source": "sqlserver", "name": "columnstoreindexinsert", "type": "unary", "alias": "columnstore index insert", "defn": "Adds rows to a columnstore index.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform columnstore index insert"], "user": []},
{"source": "sqlserver", "name": "columnstoreindexupdate", "type": "unary", "alias": "columnstore index update", "defn": "Changes rows of a columnstore index.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform columnstore index update"], "user": []},
{"source": "sqlserver", "name": "columnstoreindexdelete", "type": "unary", "alias": "columnstore index delete", "defn": "Removes rows from a columnstore index.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform columnstore index delete"], "user": []},
{"source": "sqlserver", "name": "columnstoreindexmerge", "type": "unary", "alias": "columnstore index merge", "defn": "Applies a MERGE's inserts, updates and deletes to a columnstore index.", "cond": false, "targets": [], "plain": ["apply the MERGE's changes to $values$ for $each1$"], "classic": ["perform columnstore index merge"], "user": []},
{"source": "sqlserver", "name": "remoteinsert", "type": "unary", "alias": "remote insert", "defn": "Adds rows to a table on a linked server.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform remote insert"], "user": []},
{"source": "sqlserver", "name": "remoteupdate", "type": "unary", "alias": "remote update", "defn": "Changes rows of a table on a linked server.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform remote update"], "user": []},
{"source": "sqlserver", "name": "remotedelete", "type": "unary", "alias": "remote delete", "defn": "Removes rows from a table on a linked server.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform remote delete"], "user": []},
{"source": "sqlserver", "name": "clusteredupdate", "type": "unary", "alias": "clustered update", "defn": "Changes rows of a table that is stored as a clustered index.", "cond": false, "targets": [], "plain": ["update $R1$ in $values$"], "classic": ["perform clustered update"], "user": []},
{"source": "sqlserver", "name": "onlineindexinsert", "type": "unary", "alias": "online index insert", "defn": "Adds rows to an index that is being built while its table stays in use.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform online index insert"], "user": []},
{"source": "sqlserver", "name": "remotequery", "type": "unary", "alias": "remote query", "defn": "Sends a query to a linked server and reads its result.", "cond": false, "targets": [], "plain": ["have $R1$ run a query"], "classic": ["perform remote query"], "user": []},
{"source": "sqlserver", "name": "remotescan", "type": "unary", "alias": "remote scan", "defn": "Reads all the rows of a source outside this server.", "cond": false, "targets": [], "plain": ["fetch the rows of $R1$ from the remote source"], "classic": ["perform remote scan"], "user": []},
{"source": "sqlserver", "name": "remoteindexscan", "type": "unary", "alias": "remote index scan", "defn": "Reads an index of a table on a linked server from end to end.", "cond": false, "targets": [], "plain": ["read an index of the remote table $R1$"], "classic": ["perform remote index scan"], "user": []},
{"source": "sqlserver", "name": "remoteindexseek", "type": "unary", "alias": "remote index seek", "defn": "Searches an index of a table on a linked server.", "cond": false, "targets": [], "plain": ["search an index of the remote table $R1$"], "classic": ["perform remote index seek"], "user": []},
{"source": "sqlserver", "name": "put", "type": "unary", "alias": null, "defn": "Exports rows to an external table.", "cond": false, "targets": [], "plain": ["export $R1$"], "classic": ["perform put"], "user": []},
{"source": "sqlserver", "name": "broadcast", "type": "unary", "alias": null, "defn": "Copies its rows to every compute node.", "cond": false, "targets": [], "plain": ["copy $R1$ to every compute node"], "classic": ["perform broadcast"], "user": []},
{"source": "sqlserver", "name": "shuffle", "type": "unary", "alias": null, "defn": "Deals rows out among the compute nodes by a key.", "cond": false, "targets": [], "plain": ["deal $R1$ out among the compute nodes"], "classic": ["perform shuffle"], "user": []},
{"source": "sqlserver", "name": "singlesourceroundrobinmove", "type": "unary", "alias": "single source round robin move", "defn": "Deals the rows of one node out to the compute nodes in turn.", "cond": false, "targets": [], "plain": ["deal $R1$ out to the compute nodes in turn"], "classic": ["perform single source round robin move"], "user": []},
{"source": "sqlserver", "name": "computetocontrolnode", "type": "unary", "alias": "compute to control node", "defn": "Collects the compute nodes' rows on the control node.", "cond": false, "targets": [], "plain": ["collect $R1$ on the control node"], "classic": ["perform compute to control node"], "user": []},
{"source": "sqlserver", "name": "controltocomputenodes", "type": "unary", "alias": "control to compute nodes", "defn": "Copies rows from the control node to the compute nodes.", "cond": false, "targets": [], "plain": ["copy $R1$ to the compute nodes"], "classic": ["perform control to compute nodes"], "user": []},
{"source": "sqlserver", "name": "trim", "type": "unary", "alias": null, "defn": "Keeps on each compute node only its own share of replicated rows.", "cond": false, "targets": [], "plain": ["keep each compute node's own share of $R1$"], "classic": ["perform trim"], "user": []},
{"source": "sqlserver", "name": "externalselect", "type": "unary", "alias": "external select", "defn": "Reads rows from an external data source.", "cond": false, "targets": [], "plain": ["read rows from an external source"], "classic": ["perform external select"], "user": []},
{"source": "sqlserver", "name": "externalbroadcast", "type": "unary", "alias": "external broadcast", "defn": "Copies rows from an external source to every compute node.", "cond": false, "targets": [], "plain": ["copy external rows to every compute node"], "classic": ["perform external broadcast"], "user": []},
{"source": "sqlserver", "name": "externalshuffle", "type": "unary", "alias": "external shuffle", "defn": "Deals rows from an external source out among the compute nodes by a key.", "cond": false, "targets": [], "plain": ["deal external rows out among the compute nodes"], "classic": ["perform external shuffle"], "user": []},
{"source": "sqlserver", "name": "externalroundrobin", "type": "unary", "alias": "external round robin", "defn": "Deals rows from an external source out to the compute nodes in turn.", "cond": false, "targets": [], "plain": ["deal external rows out to the compute nodes in turn"], "classic": ["perform external round robin"], "user": []},
{"source": "sqlserver", "name": "externallocalstreaming", "type": "unary", "alias": "external local streaming", "defn": "Streams rows from an external source to this server.", "cond": false, "targets": [], "plain": ["stream rows from an external source"], "classic": ["perform external local streaming"], "user": []},
{"source": "sqlserver", "name": "constanttableget", "type": "unary", "alias": "constant table get", "defn": "Produces rows that are written out in the query.", "cond": false, "targets": [], "plain": ["make rows without reading a table"], "classic": ["perform constant table get"], "user": []},
{"source": "sqlserver", "name": "project", "type": "unary", "alias": null, "defn": "Works out the columns that later operators need.", "cond": false, "targets": [], "plain": ["work out the output columns for $each1$"], "classic": ["perform project"], "user": []},
{"source": "sqlserver", "name": "gbagg", "type": "unary", "alias": "group-by aggregate", "defn": "Forms groups, by a method that each compute node chooses.", "cond": false, "targets": [], "plain": ["group $R1$ by $keys$"], "classic": ["perform group-by aggregate"], "user": []},
{"source": "sqlserver", "name": "gbapply", "type": "unary", "alias": "group-by apply", "defn": "Runs a part of the plan once for each group of rows.", "cond": false, "targets": [], "plain": ["work on each group of $R1$"], "classic": ["perform group-by apply"], "user": []},
{"source": "sqlserver", "name": "apply", "type": "unary", "alias": null, "defn": "Runs its second input for each row of its first.", "cond": false, "targets": [], "plain": ["combine $R1$ row by row"], "classic": ["perform apply"], "user": []},
{"source": "sqlserver", "name": "join", "type": "unary", "alias": null, "defn": "Joins two inputs, by a method that each compute node chooses.", "cond": false, "targets": [], "plain": ["join $R1$"], "classic": ["perform join"], "user": []},
{"source": "sqlserver", "name": "union", "type": "unary", "alias": null, "defn": "Combines its inputs and drops duplicates.", "cond": false, "targets": [], "plain": ["put together $R1$ without duplicates"], "classic": ["perform union"], "user": []},
{"source": "sqlserver", "name": "unionall", "type": "unary", "alias": "union all", "defn": "Combines its inputs and keeps duplicates.", "cond": false, "targets": [], "plain": ["put together $R1$"], "classic": ["perform union all"], "user": []},
{"source": "sqlserver", "name": "localcube", "type": "unary", "alias": "local cube", "defn": "Computes several groupings of the same rows on a compute node.", "cond": false, "targets": [], "plain": ["group $R1$ in several ways at once"], "classic": ["perform local cube"], "user": []},
{"source": "sqlserver", "name": "get", "type": "unary", "alias": null, "defn": "Reads a table, by a method that each compute node chooses.", "cond": false, "targets": [], "plain": ["read $R1$"], "classic": ["perform get"], "user": []},
{"source": "sqlserver", "name": "insert", "type": "unary", "alias": null, "defn": "Adds rows to a distributed table.", "cond": false, "targets": [], "plain": ["insert $R1$ into $values$"], "classic": ["perform insert"], "user": []},
{"source": "sqlserver", "name": "delete", "type": "unary", "alias": null, "defn": "Removes rows from a distributed table.", "cond": false, "targets": [], "plain": ["delete $R1$ from $values$"], "classic": ["perform delete"], "user": []},
{"source": "sqlserver", "name": "externalextractionscan", "type": "unary", "alias": "external extraction scan", "defn": "Extracts rows from files outside the database.", "cond": false, "targets": [], "plain": ["extract rows from external files"], "classic": ["perform external extraction scan"], "user": []},
{"source": "sqlserver", "name": "extensiblecolumnstorescan", "type": "unary", "alias": "extensible column store scan", "defn": "Reads data that is stored column by column.", "cond": false, "targets": [], "plain": ["read $R1$ column by column"], "classic": ["perform extensible column store scan"], "user": []},
{"source": "sqlserver", "name": "print", "type": "unary", "alias": null, "defn": "Sends a message to the client.", "cond": false, "targets": [], "plain": ["send a message to the client"], "classic": ["perform print"], "user": []},
{"source": "sqlserver", "name": "generic", "type": "unary", "alias": null, "defn": "An operator that showplan does not describe.", "cond": false, "targets": [], "plain": ["run an operator that the plan does not describe"], "classic": ["perform generic"], "user": []},
{"source": "sqlserver", "name": "statement", "type": "unary", "alias": null, "defn": "A statement for which SQL Server makes no query plan, such as SET, USE or PRINT.", "cond": false, "targets": [], "plain": ["carry out the statement, whose type is $values$"], "classic": ["perform a statement of type $values$"], "user": []}
]$json$);

