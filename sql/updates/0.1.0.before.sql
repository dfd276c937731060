\echo Use "ALTER EXTENSION lantern UPDATE" to load this file. \quit

LOAD 'MODULE_PATHNAME';
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_settings
                   WHERE name OPERATOR(pg_catalog.=) 'lantern.version') THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'this connection still has version 0.1.0 of the Lantern library',
            HINT = 'Reconnect. If lantern is in shared_preload_libraries, restart the server.';
    END IF;
END
$$;

DROP EVENT TRIGGER lantern_models;
DROP FUNCTION lantern.status();
ALTER TABLE lantern.poem_builtin RENAME TO old_poem_builtin;
ALTER TABLE lantern.model_store RENAME TO old_model_store;
-- The new table's constraints would otherwise get other names than in a new database.
ALTER TABLE lantern.old_model_store
    DROP CONSTRAINT model_store_kind_check, DROP CONSTRAINT model_store_name_check;
