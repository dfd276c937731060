"""The servers that make and the fixtures start."""

import stat

import pytest

from scripts.cluster import Cluster
from scripts.commands import SetupError
from scripts.state import state_folder
from scripts.versions import chosen
from support.make import make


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


def test_make_dsn_names_the_server(server):
    assert make("dsn", PG_CONFIG=chosen().pg_config).stdout.strip() == server.dsn()


def test_dsn_fails_without_a_server(open_folder):
    done = make("dsn", LANTERN_STATE=open_folder, PG_CONFIG=chosen().pg_config)
    assert done.returncode and "make up" in done.stdout


def test_a_folder_that_others_can_write_is_refused(open_folder, monkeypatch):
    open_folder.chmod(0o777)
    monkeypatch.setenv("LANTERN_STATE", str(open_folder))
    with pytest.raises(SetupError, match="others can write"):
        state_folder()


def test_a_folder_too_long_for_a_socket_is_refused(server, open_folder):
    with pytest.raises(SetupError, match="too long for a socket"):
        Cluster(server.postgres, open_folder / ("long" * 25)).create()
