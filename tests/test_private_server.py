"""The servers that make and the fixtures start."""

import stat


def test_other_users_cannot_reach_the_server(server, db):
    assert db.value("SHOW listen_addresses") == ""
    assert db.value("SHOW unix_socket_directories") == f'"{server.folder}"'
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700


def test_plpython_runs(db):
    db.execute("CREATE EXTENSION IF NOT EXISTS plpython3u")
    db.execute("DO 'import json; plpy.notice(json.dumps([1]))' LANGUAGE plpython3u")
    assert "[1]" in db.notices[-1]


def test_a_standby_follows_a_scratch_cluster(new_cluster):
    primary = new_cluster({"work_mem": "77kB"})
    primary.sql("CREATE TABLE t AS SELECT 7 AS n")
    standby = new_cluster(standby_of=primary).connect()
    assert primary.connect().value("SHOW work_mem") == "77kB"
    assert standby.rows("SELECT n, pg_is_in_recovery() FROM t") == [(7, True)]
