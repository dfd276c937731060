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
