
-- Rows that are written while a table is unlogged reach no publication.
ALTER TABLE lantern.model_store SET UNLOGGED;
INSERT INTO lantern.model_store
SELECT kind, name, coalesce(relation, 0), attnums, about, installed, hash, body
FROM lantern.old_model_store
WHERE array_position(lantern.model_columns(relation, attnums), NULL) IS NULL;
ALTER TABLE lantern.model_store SET LOGGED;
DROP TABLE lantern.old_model_store, lantern.old_poem_builtin;

-- As in privileges.sql, for the new relations alone.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN
        SELECT DISTINCT oid::regclass AS relation,
               coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC') AS grantee
        FROM pg_class, aclexplode(relacl)
        WHERE relnamespace = 'lantern'::regnamespace AND grantee <> relowner
          AND relname IN ('poem_builtin', 'model_store', 'model_pending')
    LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %s', given.relation, given.grantee);
    END LOOP;
END
$$;
REVOKE ALL ON lantern.model_pending FROM PUBLIC;
GRANT SELECT ON lantern.poem_builtin, lantern.model_store TO PUBLIC;
