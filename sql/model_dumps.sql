
/*
 * Models in dumps.
 *
 * pg_dump fails on a table that its user cannot read whole, so it is given this empty one instead.
 * The dump's "filter" adds the models that are tied to no table, and on a restore the trigger
 * passes them on to the store. A dump of version 0.1.0 has the others too.
 */
CREATE TABLE lantern.model_dump (
    kind text, name text, relation text, columns text[], about jsonb, installed timestamptz,
    body bytea,
    CONSTRAINT restored_only_with_triggers_enabled CHECK (false)
);

CREATE FUNCTION lantern.models_to_dump() RETURNS SETOF lantern.model_dump
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT kind, name, relation::text, columns, about, installed, body FROM lantern.model_files
    WHERE relation IS NULL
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

-- A dump may create a materialized view after all of its data. Unlogged, so it is not published.
CREATE UNLOGGED TABLE lantern.model_pending (model lantern.model_dump, restored timestamptz);
ALTER TABLE lantern.model_pending ENABLE ROW LEVEL SECURITY;

CREATE FUNCTION lantern.install_dumped(model lantern.model_dump) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.install_model(($1).kind, ($1).name, ($1).body, to_regclass(($1).relation),
                                 ($1).columns, ($1).about, ($1).installed)
    WHERE array_position(($1).columns, NULL) IS NULL  -- None of its columns had been dropped.
$$;

CREATE FUNCTION lantern.restore_model() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NEW.relation IS NULL OR to_regclass(NEW.relation) IS NOT NULL THEN
        PERFORM lantern.install_dumped(NEW);
    ELSIF has_table_privilege('lantern.model_pending', 'INSERT') THEN
        INSERT INTO lantern.model_pending VALUES (NEW, now());
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER restore BEFORE INSERT ON lantern.model_dump
FOR EACH ROW EXECUTE FUNCTION lantern.restore_model();
ALTER TABLE lantern.model_dump ENABLE ALWAYS TRIGGER restore;

-- A model whose table the dump left out waits in vain, and is deleted after a day.
CREATE FUNCTION lantern.restore_pending_models() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    waiting lantern.model_dump;
BEGIN
    DELETE FROM lantern.model_pending WHERE restored < now() - interval '1 day';
    -- Anyone else could make a view of that name, and ask the model about the old one's rows.
    IF has_function_privilege(session_user, 'lantern.install_model'::regproc, 'EXECUTE') THEN
        FOR waiting IN
            DELETE FROM lantern.model_pending USING pg_event_trigger_ddl_commands()
            WHERE object_identity = (model).relation
              AND (model).columns <@ ARRAY(SELECT attname::text COLLATE "default"
                                           FROM pg_attribute WHERE attrelid = objid)
            RETURNING (model).*
        LOOP
            PERFORM lantern.install_dumped(waiting);
        END LOOP;
    END IF;
END
$$;

-- A parallel restore may create the view while the models are loading, but fills it last of all.
CREATE EVENT TRIGGER lantern_models_restored ON ddl_command_end
WHEN TAG IN ('CREATE MATERIALIZED VIEW', 'REFRESH MATERIALIZED VIEW')
EXECUTE FUNCTION lantern.restore_pending_models();
ALTER EVENT TRIGGER lantern_models_restored ENABLE ALWAYS;
