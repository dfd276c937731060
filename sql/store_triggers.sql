/*
 * INSERT, UPDATE and DELETE on the views poperators and pdesc.
 *
 * PostgreSQL does not lock or reread a view's rows, so OLD can be out of date by the time a
 * trigger has the operator's lock.  Writing a value that was computed from it would undo the other
 * edit, so the statement fails instead, as it would under REPEATABLE READ.
 */

CREATE FUNCTION lantern.poem_check_current(name text, is_current boolean) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF is_current IS NOT TRUE THEN
        RAISE serialization_failure USING
            MESSAGE = format('operator "%s" was edited while this statement ran', name),
            HINT = 'Run the statement again.';
    END IF;
END
$$;

CREATE FUNCTION lantern.poperators_insert() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    NEW.source := lantern.poem_key(NEW.source);
    NEW.name := lantern.poem_key(NEW.name);
    PERFORM lantern.poem_create(NEW.source, NEW.name, NEW.type);
    PERFORM lantern.poem_change(NEW.source, NEW.name, alias => NEW.alias, defn => NEW.defn,
                                cond => NEW.cond, targets => NEW.targets);
    SELECT * INTO NEW FROM lantern.poperators WHERE source = NEW.source AND name = NEW.name;
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.poperators_update() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (NEW.source, NEW.name) IS DISTINCT FROM (OLD.source, OLD.name) THEN
        RAISE feature_not_supported USING MESSAGE = 'an operator''s source and name cannot change';
    END IF;
    PERFORM lantern.poem_lock(OLD.source, OLD.name);
    PERFORM lantern.poem_check_current(OLD.name, NOT EXISTS (
        SELECT FROM lantern.poperators AS latest, jsonb_each(to_jsonb(OLD)) AS seen
        WHERE latest.source = OLD.source AND latest.name = OLD.name
          AND to_jsonb(NEW) -> seen.key <> seen.value
          AND to_jsonb(latest) -> seen.key <> seen.value));
    PERFORM lantern.poem_change(
        OLD.source, OLD.name,
        alias => nullif(coalesce(NEW.alias, ''), coalesce(OLD.alias, '')),
        type => nullif(coalesce(NEW.type, ''), OLD.type),
        defn => nullif(coalesce(NEW.defn, ''), coalesce(OLD.defn, '')),
        cond => nullif(coalesce(NEW.cond, false), OLD.cond),
        targets => nullif(coalesce(NEW.targets, '{}'), OLD.targets));
    SELECT * INTO NEW FROM lantern.poperators WHERE source = OLD.source AND name = OLD.name;
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.poperators_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM lantern.poem_drop(OLD.source, OLD.name);
    RETURN OLD;
END
$$;

CREATE TRIGGER on_insert INSTEAD OF INSERT ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_insert();
CREATE TRIGGER on_update INSTEAD OF UPDATE ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_update();
CREATE TRIGGER on_delete INSTEAD OF DELETE ON lantern.poperators
FOR EACH ROW EXECUTE FUNCTION lantern.poperators_delete();

-- The user's descriptions of an operator, which nobody else can change until this transaction ends.
CREATE FUNCTION lantern.pdesc_lock(source text, name text) RETURNS text[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT lantern.poem_lock($1, $2);
    SELECT coalesce(descriptions, '{}') FROM lantern.poem_edits WHERE source = $1 AND name = $2
$$;

-- Whatever a user writes is the user's own, and so has no voice.
CREATE FUNCTION lantern.pdesc_write() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    own text[];
    place integer;
BEGIN
    IF TG_OP = 'UPDATE' AND NEW IS NOT DISTINCT FROM OLD THEN
        RETURN NEW;
    ELSIF TG_OP = 'UPDATE' AND (NEW.source, NEW.name) IS DISTINCT FROM (OLD.source, OLD.name) THEN
        RAISE feature_not_supported USING MESSAGE = 'a description cannot move to another operator';
    END IF;
    NEW.source := lantern.poem_key(NEW.source);
    NEW.name := lantern.poem_key(NEW.name);
    NEW.voice := NULL;
    own := lantern.pdesc_lock(NEW.source, NEW.name);
    IF TG_OP = 'UPDATE' AND OLD.voice IS NULL THEN
        place := array_position(own, OLD.description);
        PERFORM lantern.poem_check_current(OLD.name, place IS NOT NULL);
        own[place] := NEW.description;
    ELSIF array_position(own, NEW.description) IS NULL THEN
        own := own || NEW.description;
    END IF;
    PERFORM lantern.poem_change(NEW.source, NEW.name, descriptions => own);
    RETURN NEW;
END
$$;

CREATE FUNCTION lantern.pdesc_delete() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF OLD.voice IS NOT NULL THEN
        RAISE NOTICE 'the built-in % description of "%" stays', OLD.voice, OLD.name
            USING HINT = 'It is used only while the operator has no description of yours.';
        RETURN NULL;
    END IF;
    PERFORM lantern.poem_change(
        OLD.source, OLD.name,
        descriptions => array_remove(lantern.pdesc_lock(OLD.source, OLD.name), OLD.description));
    RETURN OLD;
END
$$;

CREATE TRIGGER on_write INSTEAD OF INSERT OR UPDATE ON lantern.pdesc
FOR EACH ROW EXECUTE FUNCTION lantern.pdesc_write();
CREATE TRIGGER on_delete INSTEAD OF DELETE ON lantern.pdesc
FOR EACH ROW EXECUTE FUNCTION lantern.pdesc_delete();
