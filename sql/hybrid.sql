
/*
 * Text models and hybrid queries.
 *
 * The functions that take a query have no search_path of their own, because the query is to have
 * the caller's. So they qualify what they use.
 */

CREATE FUNCTION lantern.extract(model text, document text, known jsonb DEFAULT NULL) RETURNS jsonb
    LANGUAGE c STABLE COST 1000 AS 'MODULE_PATHNAME', 'lantern_extract';
COMMENT ON FUNCTION lantern.extract IS 'The attributes that a text model finds in a document';

-- They do the same, and differ in name for the plan's sake. `wanted` is {{attributes}, {types}}.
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
