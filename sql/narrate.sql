
CREATE FUNCTION lantern.narrate(plan text) RETURNS SETOF text
LANGUAGE sql STRICT SET search_path = pg_catalog, pg_temp AS $$
    SELECT json_array_elements_text(lantern.call_worker('narrate', to_json(plan)::text)::json)
$$;
COMMENT ON FUNCTION lantern.narrate(text) IS 'Tells a saved plan, in any format, a line to a row';
