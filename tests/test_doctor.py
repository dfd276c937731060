"""`lantern doctor` finds each fault, and its remedy cures it."""

import re

from support.clusters import UNLOADED
from support.command import lantern
from support.models import install_every_kind


def doctor(dsn):
    return lantern("doctor", "-d", dsn)


def remedies(result):
    assert result.exit_code == 1, result.output
    return re.findall(r"^ +([A-Z]+ .*;)$", result.output, re.MULTILINE)


def test_a_healthy_installation_passes_for_any_role(db):
    for session in (db, db.connect(user=db.create_role())):
        result = doctor(session.dsn)
        assert result.exit_code == 0 and "No problems found" in result.output, result.output


def test_each_stored_model_is_run(db):
    install_every_kind(db)
    assert "may use run (5)" in doctor(db.dsn).output
    db.execute("SELECT lantern.install_model('rows', 'default', 'junk', 'reports')")
    result = doctor(db.dsn)
    assert result.exit_code == 1
    assert 'rows model "default" of reports: the model is damaged' in result.output


def test_the_remedy_keeps_other_preloaded_libraries(new_cluster):
    cluster = new_cluster(UNLOADED | {"session_preload_libraries": "auto_explain"})
    cluster.sql("\n".join(remedies(doctor(cluster.dsn()))))
    cluster.restart()
    assert doctor(cluster.dsn()).exit_code == 0
    assert cluster.sql("SHOW session_preload_libraries") == "auto_explain, lantern"


def test_the_remedy_outranks_a_databases_own_list(new_cluster):
    cluster = new_cluster(UNLOADED)
    cluster.sql("ALTER DATABASE postgres SET session_preload_libraries = auto_explain")
    cluster.sql("\n".join(remedies(doctor(cluster.dsn()))))
    assert doctor(cluster.dsn()).exit_code == 0


def test_a_pending_restart_is_named(new_cluster):
    cluster = new_cluster(UNLOADED)
    cluster.sql("ALTER SYSTEM SET shared_preload_libraries = lantern; CREATE ROLE pupil LOGIN")
    assert "Restart the server" in doctor(cluster.dsn()).output
    assert "Ask a superuser" in doctor(f"{cluster.dsn()} user=pupil").output


def test_a_wrong_interpreter_is_named(new_cluster):
    result = doctor(new_cluster({"lantern.python": "/no/such/python"}).dsn())
    assert result.exit_code == 1 and "Set lantern.python" in result.output


def test_an_older_extension_is_named(db):
    db.execute("UPDATE pg_extension SET extversion = '0.0.1' WHERE extname = 'lantern'")
    assert remedies(doctor(db.dsn)) == ["ALTER EXTENSION lantern UPDATE;"]


def test_missing_and_foreign_files_are_named(new_cluster, bare_postgres):
    (bare_postgres.extensions / "plpython3u.control").unlink()
    cluster = new_cluster(UNLOADED, postgres=bare_postgres)
    output = doctor(cluster.dsn()).output
    assert "make install" in output and "postgresql-plpython3-" in output

    (bare_postgres.extensions / "lantern.control").write_text("default_version = '0.5.0'")
    assert "another project" in doctor(cluster.dsn()).output


def test_a_server_that_lost_the_library_is_named(new_cluster, bare_postgres):
    settings = UNLOADED | {"session_preload_libraries": "lantern"}
    cluster = new_cluster(settings, postgres=bare_postgres)
    assert "whose library is gone" in doctor(cluster.dsn()).output

    cluster.stop()
    result = doctor(cluster.dsn())
    assert result.exit_code == 1 and "Start the server" in result.output
