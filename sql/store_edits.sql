/*
 * The ways to edit the store, shared by POOL, imports and plain SQL.  All run as the caller.
 *
 * Their plans are cached while the table of edits is nearly empty, and one import can then fill
 * it, so they turn off sequential scans.
 */

-- Names ignore case and spaces.  ASCII is folded first, because Turkish has another small I.
CREATE FUNCTION lantern.poem_key(spelling text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN lower(lower(regexp_replace(spelling, '[[:space:]]', '', 'g') COLLATE "C") COLLATE "default");

CREATE FUNCTION lantern.poem_check_editor() RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT has_table_privilege('lantern.poem_edits', 'UPDATE') THEN
        RAISE insufficient_privilege USING
            MESSAGE = 'permission denied to edit Lantern''s wording',
            HINT = format('The extension''s owner can allow it: GRANT INSERT, UPDATE, DELETE ON '
                          'lantern.poem_edits, lantern.poperators, lantern.pdesc TO %I;',
                          current_user);
    END IF;
END
$$;

-- Waits for other editors of one operator.  An untouched one has no row to lock, so it gets one.
CREATE FUNCTION lantern.poem_lock(source text, name text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    INSERT INTO lantern.poem_edits AS edit (source, name) VALUES ($1, $2)
    ON CONFLICT (source, name) DO UPDATE SET kind = edit.kind
$$;

CREATE FUNCTION lantern.poem_check_exists(source text, name text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM lantern.poem_objects AS it WHERE it.source = $1 AND it.name = $2)
    THEN
        RAISE undefined_object USING MESSAGE = format('operator "%s" does not exist in %s', $2, $1);
    END IF;
END
$$;

-- Empty if the text is blank.  Any text can end up in every narration, hence the limit.
CREATE FUNCTION lantern.poem_text(given text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF length(given) > 10000 THEN
        RAISE program_limit_exceeded USING
            MESSAGE = 'a text in the store cannot be longer than 10,000 characters';
    END IF;
    RETURN CASE WHEN given ~ '[^[:space:]]' THEN given ELSE '' END;
END
$$;

CREATE FUNCTION lantern.poem_check_values(
    source text, name text, type text, targets text[], descriptions text[]) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF type NOT IN ('unary', 'binary') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('the type of "%s" must be ''unary'' or ''binary''', name);
    ELSIF name = ANY (targets) THEN
        RAISE invalid_object_definition USING
            MESSAGE = format('operator "%s" cannot be its own target', name);
    ELSIF cardinality(descriptions) > 100 THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('operator "%s" cannot have more than 100 descriptions', name);
    ELSIF EXISTS (SELECT FROM unnest(descriptions) AS it
                  WHERE coalesce(lantern.poem_text(it), '') = '') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('a description of "%s" cannot be empty', name);
    END IF;
    PERFORM lantern.poem_check_exists(source, target) FROM unnest(targets) AS target;
END
$$;

-- Null leaves an attribute as it is.  With no descriptions of its own, a built-in uses ours.
CREATE FUNCTION lantern.poem_change(
    source text, name text, alias text DEFAULT NULL, type text DEFAULT NULL,
    defn text DEFAULT NULL, cond boolean DEFAULT NULL, targets text[] DEFAULT NULL,
    descriptions text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_variable
BEGIN
    PERFORM lantern.poem_lock(source, name);
    PERFORM lantern.poem_check_exists(source, name);
    type := lantern.poem_key(type);
    IF targets IS NOT NULL THEN
        targets := ARRAY(SELECT lantern.poem_key(target)
                         FROM unnest(targets) WITH ORDINALITY AS listed(target, place)
                         GROUP BY 1 ORDER BY min(place));
    END IF;
    PERFORM lantern.poem_check_values(source, name, type, targets, descriptions);

    UPDATE lantern.poem_edits AS edit
    SET alias = coalesce(lantern.poem_text(alias), edit.alias),
        type = coalesce(type, edit.type),
        defn = coalesce(lantern.poem_text(defn), edit.defn),
        cond = coalesce(cond, edit.cond),
        targets = coalesce(targets, edit.targets),
        descriptions = nullif(coalesce(descriptions, edit.descriptions), '{}')
    WHERE edit.source = source AND edit.name = name;

    DELETE FROM lantern.poem_edits AS edit
    WHERE edit.source = source AND edit.name = name
      AND (edit.alias, edit.type, edit.defn, edit.cond, edit.targets, edit.descriptions) IS NULL;
END
$$;

-- The new operator has only its type; poem_change() gives it the rest.
CREATE FUNCTION lantern.poem_create(source text, name text, type text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
#variable_conflict use_variable
BEGIN
    IF coalesce(source, '') = '' OR coalesce(name, '') = '' OR type IS NULL THEN
        RAISE not_null_violation USING MESSAGE = 'an operator needs a source, a name and a type';
    ELSIF greatest(length(source), length(name)) > 100 THEN
        RAISE name_too_long USING MESSAGE = 'a name cannot be longer than 100 characters';
    END IF;
    PERFORM lantern.poem_check_values(source, name, lantern.poem_key(type), NULL, NULL);
    PERFORM lantern.poem_lock(source, name);
    IF EXISTS (SELECT FROM lantern.poem_objects AS it WHERE it.source = source AND it.name = name)
    THEN
        RAISE duplicate_object USING
            MESSAGE = format('operator "%s" already exists in %s', name, source);
    END IF;
    UPDATE lantern.poem_edits AS edit SET kind = 'created', type = lantern.poem_key(type)
    WHERE edit.source = source AND edit.name = name;
END
$$;

-- Does nothing if there is no such operator.
CREATE FUNCTION lantern.poem_drop(source text, name text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.poem_lock($1, $2);
    DELETE FROM lantern.poem_edits WHERE source = $1 AND name = $2;
    INSERT INTO lantern.poem_edits (source, name, kind)
    SELECT source, name, 'dropped' FROM lantern.poem_builtin WHERE source = $1 AND name = $2
$$;
