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

-- The rest answers the worker and the trainer: see worker/lantern/extras/rows.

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
            'filenode', pg_relation_filenode(relation)::bigint,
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
        SELECT hash, columns INTO model FROM lantern.models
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
