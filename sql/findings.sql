
CREATE FUNCTION lantern.guard_rollback() RETURNS void
    LANGUAGE c AS 'MODULE_PATHNAME', 'lantern_guard_rollback';
COMMENT ON FUNCTION lantern.guard_rollback IS
    'Internal: this subtransaction refuses setval, and its rollback restores advisory locks';

-- These two set no search_path, because the caller's statement needs the caller's. So every name
-- in them is qualified.

CREATE FUNCTION lantern.explain_once(options text, statement text) RETURNS json
LANGUAGE plpgsql STRICT AS $$
DECLARE
    command pg_catalog.text := pg_catalog.format('EXPLAIN (%s, FORMAT JSON) %s', options, statement);
    explaining pg_catalog.refcursor;
    explained pg_catalog.json;
BEGIN
    IF options OPERATOR(pg_catalog.~~*) '%analyze%' THEN
        PERFORM lantern.guard_rollback();
    END IF;
    -- include one_statement.sql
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
RETURNS TABLE (code text, relation text, step integer, text text, fix text[], rewrite text,
               tested json)
LANGUAGE plpgsql STRICT AS $$
DECLARE
    -- This also loads the library, and fails before the query runs if there is no worker to ask.
    choices pg_catalog.json := lantern.call_worker(
        'bind', pg_catalog.json_build_object('query', query, 'run', run)::pg_catalog.text);
BEGIN
    -- A finding that both common and rare values have is given once. A rewrite would hold values
    -- in place of the parameters.
    RETURN QUERY
    SELECT code_of, relation_of, step_of, pg_catalog.concat_ws(' ', text_of, note), fix_of,
           CASE WHEN note IS NULL THEN rewrite_of END, tested_of
    FROM (SELECT *, pg_catalog.min(choice) OVER (PARTITION BY code_of, relation_of) AS first_choice
          FROM ROWS FROM (pg_catalog.json_to_recordset(choices)
                          AS (statement pg_catalog.text, note pg_catalog.text))
                   WITH ORDINALITY AS choices (statement, note, choice),
               lantern.findings_of(lantern.explain_once(
                   CASE WHEN run THEN 'NARRATE rule, ANALYZE' ELSE 'NARRATE rule' END,
                   coalesce(statement, query)))
                   WITH ORDINALITY AS found (code_of, relation_of, step_of, text_of, fix_of,
                                             rewrite_of, tested_of, place)) AS every_finding
    WHERE choice OPERATOR(pg_catalog.=) first_choice
    ORDER BY choice, place;
END
$$;
COMMENT ON FUNCTION lantern.findings IS
    'What is wrong with a statement''s plan, the costliest first; run means ANALYZE, rolled back';

CREATE FUNCTION lantern.findings_of(explained json)
RETURNS TABLE (code text, relation text, step integer, text text, fix text[], rewrite text,
               tested json)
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
             AS finding ("Code" text, "Relation" text, "Step" integer, "Text" text, "Fix" text[],
                         "Rewrite" text, "Tested" json);
END
$$;
COMMENT ON FUNCTION lantern.findings_of IS 'Internal: the findings in EXPLAIN''s JSON, as rows';

CREATE FUNCTION lantern.replan(request text) RETURNS text
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'lantern_replan';
COMMENT ON FUNCTION lantern.replan IS
    'Internal: a statement''s plan with hypothetical indexes and other settings, JSON in and out';
