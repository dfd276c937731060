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

CREATE FUNCTION lantern.call_worker(service text, request text) RETURNS text
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'lantern_call_worker';
COMMENT ON FUNCTION lantern.call_worker IS 'Internal: one request to the worker, JSON in and out';

CREATE FUNCTION lantern.store_changed() RETURNS trigger
    LANGUAGE c AS 'MODULE_PATHNAME', 'lantern_store_changed';
COMMENT ON FUNCTION lantern.store_changed IS 'Internal: makes every session read the store again';

-- A user's own session may set session_replication_role too.
CREATE FUNCTION lantern.is_subscriber() RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT backend_type LIKE 'logical replication%' FROM pg_stat_get_activity(pg_backend_pid())
$$;
COMMENT ON FUNCTION lantern.is_subscriber IS 'Internal: whether this process applies a subscription';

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
    OUT failures bigint,
    OUT fallback_reason text
) LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT * FROM json_to_record(lantern.call_worker('status', '{}')::json) AS (
        worker_pid integer, version text, python_version text, device text, provider text,
        uptime interval, connections integer, requests bigint, narrations bigint, failures bigint,
        fallback_reason text)
$$;
COMMENT ON FUNCTION lantern.status IS 'The state of the worker, which is started if need be';
