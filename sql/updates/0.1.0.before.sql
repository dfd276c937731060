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
DROP FUNCTION lantern.status(), lantern.findings, lantern.findings_of;
ALTER TABLE lantern.poem_builtin RENAME TO old_poem_builtin;
ALTER TABLE lantern.model_store RENAME TO old_model_store;
-- The new table's constraints would otherwise get other names than in a new database.
DO $$
DECLARE
    name pg_catalog.name;
BEGIN
    FOR name IN SELECT conname FROM pg_catalog.pg_constraint
                WHERE conrelid OPERATOR(pg_catalog.=) 'lantern.old_model_store'::pg_catalog.regclass
    LOOP
        EXECUTE pg_catalog.format(
            'ALTER TABLE lantern.old_model_store RENAME CONSTRAINT %1$s TO old_%1$s', name);
    END LOOP;
END
$$;
