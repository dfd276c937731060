"""`make install` and `make uninstall`, on throw-away copies of the installation."""

import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from scripts.commands import CHECKOUT, run
from scripts.installation import installed_files
from support.clusters import UNLOADED
from support.make import make as make_anywhere
from support.models import assert_every_kind_works, install_every_kind
from support.workers import eventually, worker_pid


@pytest.fixture
def postgres(bare_postgres):
    return bare_postgres


@pytest.fixture
def installed(postgres, server):
    """One with the extension's files, which is quicker than installing."""
    for file in installed_files(server.postgres):
        shutil.copy(file, postgres.extensions if file.suffix != ".so" else postgres.libraries)
    return postgres


@pytest.fixture
def make(postgres, open_folder):
    return partial(make_anywhere, PG_CONFIG=postgres.pg_config, BINDIR=open_folder)


def statements(output):
    return re.findall(r"^    ((?:ALTER|SELECT|CREATE|DROP) .*;)", output, re.MULTILINE)


def test_install_use_and_uninstall_without_a_restart(make, postgres, new_cluster, open_folder):
    cluster = new_cluster(UNLOADED, postgres=postgres)
    before = set(postgres.libraries.iterdir()) | set(postgres.extensions.iterdir())
    older_session = cluster.connect()

    done = make("install")
    assert done.returncode == 0, done.stdout
    cluster.sql("\n".join(statements(done.stdout)))
    session = cluster.connect()
    assert "Read all of pg_am" in session.narrate("TABLE pg_am")
    assert session.value("SHOW lantern.python").startswith(str(postgres.libraries))
    assert list(postgres.libraries.glob("lantern-worker/lib/*/*/lantern/narration/steps.*.so"))
    install_every_kind(session)  # The worker has the libraries that a fresh install resolves.
    assert_every_kind_works(session)
    assert "No problems" in run(open_folder / "lantern", "doctor", "-d", cluster.dsn())
    worker = worker_pid(session)

    refusal = make("uninstall")
    assert refusal.returncode and installed_files(postgres)
    cluster.sql("\n".join(statements(refusal.stdout)))
    done = make("uninstall")
    assert done.returncode == 0, done.stdout
    assert set(postgres.libraries.iterdir()) | set(postgres.extensions.iterdir()) == before
    assert not (open_folder / "lantern").is_symlink()
    assert cluster.connect().value("SELECT 1") == older_session.value("SELECT 1")
    eventually(lambda: not Path(f"/proc/{worker}").exists())


def test_a_copy_has_no_link_to_the_originals_lantern(installed, open_folder):
    (installed.libraries / "lantern-worker").mkdir()
    copy = installed.copy_to(open_folder / "second")
    assert not [*copy.libraries.glob("lantern*"), *copy.extensions.glob("lantern*")]


@pytest.mark.parametrize("target", ["install", "uninstall"])
@pytest.mark.parametrize("name", ["lantern.control", "lantern.so"])
def test_another_projects_files_are_left_alone(make, postgres, target, name):
    foreign = (postgres.libraries if name == "lantern.so" else postgres.extensions) / name
    foreign.write_text("comment = 'Lantern: Fast vector embedding processing in Postgres'")
    done = make(target, FORCE="yes")
    assert done.returncode and f"{foreign} belongs to another project" in done.stdout
    assert installed_files(postgres) == [foreign]
    assert "vector" in foreign.read_text()


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        (
            "ALTER SYSTEM SET session_preload_libraries = auto_explain, '$libdir/lantern'",
            "ALTER SYSTEM SET session_preload_libraries = 'auto_explain';",
        ),
        (
            "ALTER SYSTEM SET shared_preload_libraries = 'lantern.so'",
            "ALTER SYSTEM RESET shared_preload_libraries;",
        ),
        (
            "ALTER ROLE \"Ann B\" IN DATABASE postgres SET session_preload_libraries = 'lantern'",
            'ALTER ROLE "Ann B" IN DATABASE postgres RESET session_preload_libraries;',
        ),
        (
            "ALTER DATABASE postgres SET session_preload_libraries = 'lantern'",
            "ALTER ROLE ALL IN DATABASE postgres RESET session_preload_libraries;",
        ),
    ],
)
def test_uninstall_says_what_to_change_first(make, installed, new_cluster, setting, remedy):
    cluster = new_cluster(UNLOADED, postgres=installed)
    cluster.sql(f'CREATE ROLE "Ann B"; {setting};')
    refusal = make("uninstall", FORCE="yes")
    assert refusal.returncode and remedy in statements(refusal.stdout)

    cluster.sql(remedy)
    assert make("uninstall").returncode == 0
    cluster.restart()
    assert cluster.connect().value("SELECT 1") == 1


def test_uninstall_names_the_file_that_preloads_lantern(make, installed, new_cluster):
    cluster = new_cluster(postgres=installed)
    refusal = make("uninstall")
    assert f"shared_preload_libraries in {cluster.data}/private.conf" in refusal.stdout
    assert "restart the server" in refusal.stdout
    assert installed_files(installed)


def test_uninstall_does_not_guess_about_a_stopped_server(make, installed, new_cluster):
    new_cluster(postgres=installed).stop()
    refusal = make("uninstall")
    assert refusal.returncode and "Start your clusters" in refusal.stdout
    assert installed_files(installed)
    assert make("uninstall", FORCE="yes").returncode == 0
    assert not installed_files(installed)


def test_what_a_build_lacks_is_named(make, postgres):
    (postgres.extensions / "plpython3u.control").unlink()
    done = make("install")
    assert done.returncode and ": PL/Python\n" in done.stdout
    assert f"postgresql-plpython3-{postgres.major}" in done.stdout


def test_the_command_alone_is_light_and_names_what_it_lacks(tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path)
    run(sys.executable, "-m", "pip", "--python", tmp_path / "bin/python", "install", CHECKOUT)
    assert sum(it.stat().st_size for it in (tmp_path / "lib").rglob("*")) < 60e6

    def narrate(*options):
        command = [tmp_path / "bin/lantern", "narrate", *options]
        plans = "Seq Scan on t  (cost=0.00..1.00 rows=5 width=4)\n" * 9
        return subprocess.run(command, input=plans, capture_output=True, text=True, check=True)

    assert narrate("--wording", "auto").stderr == ""
    told = narrate("--wording", "neural")
    assert "Read all of t" in told.stdout and "pip install '.[models]'" in told.stderr
