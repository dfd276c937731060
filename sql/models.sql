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
