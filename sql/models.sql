
/*
 * Trained models.
 *
 * A model that was trained on a table holds some of that table's values. So roles use it through
 * the worker and do not read it, no dump or subscriber gets it, and it goes with the table's data.
 */

CREATE TABLE lantern.model_store (
    kind text NOT NULL CHECK (kind ~ '^[a-z_]+$'),
    name text NOT NULL CHECK (name <> ''),
    relation oid NOT NULL,      -- 0 for none; a regclass would fail on a subscriber that lacks it
    attnums smallint[] NOT NULL,
    about jsonb NOT NULL,
    installed timestamptz NOT NULL,
    hash text NOT NULL,
    body bytea NOT NULL,
    CONSTRAINT model_key PRIMARY KEY (kind, name, relation)
);
-- This holds for pg_read_all_data and pg_write_all_data too, and for a subscription's first copy.
ALTER TABLE lantern.model_store ENABLE ROW LEVEL SECURITY;
CREATE POLICY untied ON lantern.model_store FOR SELECT USING (relation = 0);
-- Uncompressed, so that a slice can be read without the rest.
ALTER TABLE lantern.model_store ALTER body SET STORAGE EXTERNAL;

-- For each row, because a subscription fires no statement triggers.
CREATE TRIGGER changed AFTER INSERT OR UPDATE OR DELETE ON lantern.model_store
FOR EACH ROW EXECUTE FUNCTION lantern.store_changed();
CREATE TRIGGER truncated AFTER TRUNCATE ON lantern.model_store
FOR EACH STATEMENT EXECUTE FUNCTION lantern.store_changed();

-- The publisher's OIDs mean nothing here. Its other models replace ours, and so never conflict.
CREATE FUNCTION lantern.model_replicated() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF lantern.is_subscriber() AND coalesce(NEW.relation, OLD.relation) <> 0 THEN
        RETURN NULL;
    ELSIF lantern.is_subscriber() AND TG_OP = 'INSERT' THEN
        PERFORM lantern.drop_model(kind, name) FROM lantern.model_store
        WHERE (kind, name, relation) = (NEW.kind, NEW.name, 0);
    END IF;
    RETURN coalesce(NEW, OLD);
END
$$;

CREATE TRIGGER replicated BEFORE INSERT OR UPDATE OR DELETE ON lantern.model_store
FOR EACH ROW EXECUTE FUNCTION lantern.model_replicated();
ALTER TABLE lantern.model_store
    ENABLE ALWAYS TRIGGER changed, ENABLE ALWAYS TRIGGER truncated,
    ENABLE REPLICA TRIGGER replicated;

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
    VALUES (kind, name, coalesce(relation, 0), numbers, about, installed,
            encode(sha256(body), 'hex'), body)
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
    WHERE (stored.kind, stored.name, stored.relation) = ($1, $2, coalesce($3, 0));
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('%s model "%s"%s does not exist', kind, name, ' of ' || relation),
            HINT = 'The view lantern.models lists the models.';
    END IF;
END
$$;
COMMENT ON FUNCTION lantern.drop_model IS 'Removes a model';

CREATE FUNCTION lantern.drop_models_of(relations oid[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM lantern.model_store WHERE relation = ANY ($1)
$$;
COMMENT ON FUNCTION lantern.drop_models_of IS 'Internal: what the library does after a TRUNCATE';

CREATE FUNCTION lantern.drop_orphaned_models() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF TG_EVENT = 'sql_drop' THEN
        DELETE FROM lantern.model_store USING pg_event_trigger_dropped_objects()
        WHERE classid = 'pg_class'::regclass AND objid = relation
          AND (objsubid = 0 OR objsubid = ANY (attnums));
    ELSIF TG_EVENT = 'ddl_command_end' THEN
        DELETE FROM lantern.model_store USING pg_event_trigger_ddl_commands(), pg_class
        WHERE objid = relation AND pg_class.oid = relation AND NOT relispopulated;
    ELSIF pg_event_trigger_table_rewrite_reason() & 4 <> 0 THEN
        -- ALTER TYPE ... USING may have replaced the values of any column that it has touched.
        DELETE FROM lantern.model_store USING pg_attribute
        WHERE (relation = pg_event_trigger_table_rewrite_oid() OR relation IN (
                   SELECT pg_partition_ancestors(pg_event_trigger_table_rewrite_oid())))
          AND attrelid = relation AND attnum = ANY (attnums) AND age(pg_attribute.xmin) <= 0;
    END IF;
END
$$;

CREATE EVENT TRIGGER lantern_models ON sql_drop EXECUTE FUNCTION lantern.drop_orphaned_models();
CREATE EVENT TRIGGER lantern_models_rewritten ON table_rewrite
EXECUTE FUNCTION lantern.drop_orphaned_models();
CREATE EVENT TRIGGER lantern_models_emptied ON ddl_command_end
WHEN TAG IN ('REFRESH MATERIALIZED VIEW') EXECUTE FUNCTION lantern.drop_orphaned_models();
ALTER EVENT TRIGGER lantern_models ENABLE ALWAYS;
ALTER EVENT TRIGGER lantern_models_rewritten ENABLE ALWAYS;
ALTER EVENT TRIGGER lantern_models_emptied ENABLE ALWAYS;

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

CREATE VIEW lantern.models WITH (security_barrier) AS
SELECT kind, name, nullif(relation, 0)::regclass AS relation,
       lantern.model_columns(relation, attnums) AS columns,
       about, installed, hash, octet_length(body) AS size
FROM lantern.model_store
WHERE relation = 0 OR lantern.model_is_readable(relation, attnums);
COMMENT ON VIEW lantern.models IS 'The models that you may use';

CREATE VIEW lantern.model_files WITH (security_barrier) AS
SELECT kind, name, nullif(relation, 0)::regclass AS relation,
       lantern.model_columns(relation, attnums) AS columns, about, installed, hash, body
FROM lantern.model_store
WHERE relation = 0
   OR has_function_privilege('lantern.install_model'::regproc, 'EXECUTE')
      AND lantern.model_is_readable(relation, attnums);
COMMENT ON VIEW lantern.model_files IS 'The models that you may read, each with its file';

CREATE VIEW lantern.model_kinds AS
SELECT coalesce(json_object_agg(kind, hash), '{}') AS kinds
FROM (SELECT kind, max(hash) FILTER (WHERE name = 'default' AND relation = 0) AS hash
      FROM lantern.model_store GROUP BY kind) AS stored;
COMMENT ON VIEW lantern.model_kinds IS
    'Internal: the kinds that are stored, each with the hash of its default if that is open to all';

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
