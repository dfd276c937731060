"""The Python package works away from the checkout, with only what it declares."""

import shutil
import sys
from pathlib import Path

import pytest

from scripts.commands import CHECKOUT, run

PLAN = "Seq Scan on pupils  (cost=0.00..22.70 rows=1270 width=36)\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it is now, committed; what git ignores is left out, as in a clone."""
    folder = tmp_path_factory.mktemp("package") / "repository"
    shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(".git", ".venv", "build"))
    author = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for arguments in (("init",), ("add", "."), (*author, "commit", "--no-verify", "-m", "test")):
        run("git", *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(Path(sys.executable).resolve(), "-m", "venv", folder)
    return folder / "bin"


def wheel(repository):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", repository.parent, repository)
    return next(repository.parent.glob("pg_lantern-*.whl"))


def git_url(repository):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_command_narrates(source, repository, programs, tmp_path):
    run(programs / "pip", "uninstall", "--yes", "pg-lantern")
    run(programs / "pip", "install", "--no-compile", source(repository))
    (tmp_path / "plan.txt").write_text(PLAN)
    assert "Read all of pupils" in run(programs / "lantern", "narrate", "plan.txt", cwd=tmp_path)
