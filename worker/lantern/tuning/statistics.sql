-- This database's statements, as _Row in traffic.py has them. The view's columns depend on its
-- version. A statement inside a function is counted in the one that called it.
SELECT query, queryid IS NULL AND query = '<insufficient privilege>',
       CASE WHEN rolname <> current_user AND pg_has_role(
           userid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END)
       THEN quote_ident(rolname) END,
       (SELECT substr(setting, length('search_path=') + 1)
        FROM pg_db_role_setting, unnest(setconfig) AS setting
        WHERE setrole = userid AND setdatabase IN (0, dbid) AND setting LIKE 'search\_path=%'
        ORDER BY setdatabase DESC LIMIT 1),
       calls::float8, coalesce(more ->> 'total_exec_time', more ->> 'total_time')::float8, rows::float8,
       (SELECT coalesce(sum(value::float8), 0) FROM jsonb_each_text(more)
        WHERE key LIKE 'jit%time' AND key <> 'jit_deform_time')
FROM (SELECT *, to_jsonb(s) - 'query' AS more FROM {schema}.pg_stat_statements s
      WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())) AS s
LEFT JOIN pg_roles ON pg_roles.oid = userid
WHERE calls > 0 AND more ->> 'toplevel' IS DISTINCT FROM 'false'
ORDER BY calls DESC, query
