
-- An update leaves this part out: the grants that it found would be taken for the extension's own,
-- and be missing from dumps.
REVOKE ALL ON ALL TABLES IN SCHEMA lantern FROM PUBLIC;
REVOKE EXECUTE ON FUNCTION lantern.install_model, lantern.drop_model FROM PUBLIC;
REVOKE CREATE ON SCHEMA lantern FROM PUBLIC;
GRANT USAGE ON SCHEMA lantern TO PUBLIC;
GRANT SELECT ON lantern.poem_builtin, lantern.poem_edits, lantern.poem_objects,
                lantern.poem_changes, lantern.poperators, lantern.pdesc,
                lantern.model_store, lantern.models, lantern.model_files, lantern.model_kinds,
                lantern.model_dump TO PUBLIC;

-- ALTER DEFAULT PRIVILEGES is meant for an application's objects, but applies to an extension's as
-- well. So take back whatever it gave: the right to edit must be granted on purpose.
DO $$
DECLARE
    grantees pg_catalog.text;
BEGIN
    SELECT string_agg(DISTINCT grantee::regrole::text, ', ') INTO grantees
    FROM pg_default_acl, aclexplode(defaclacl)
    WHERE grantee NOT IN (0, defaclrole) AND pg_get_userbyid(defaclrole) = current_user;
    IF grantees IS NOT NULL THEN
        EXECUTE format('REVOKE ALL ON ALL TABLES IN SCHEMA lantern FROM %1$s;'
                       ' REVOKE ALL ON FUNCTION lantern.install_model, lantern.drop_model FROM %1$s;'
                       ' REVOKE CREATE ON SCHEMA lantern FROM %1$s', grantees);
    END IF;
END
$$;
