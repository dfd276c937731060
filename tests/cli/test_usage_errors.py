"""Every command meets a slip or a bad stream with a message, and never with a traceback."""

import os
import subprocess
from pathlib import Path

import pytest

from support.command import PROGRAM

PLAN = "Seq Scan on 日本  (cost=0.00..1.00 rows=9 width=4)"


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "plan").write_text(PLAN, "utf-8")

    def run(line, **variables):
        command = ["sh", "-c", f'"$@" {line}', "sh", *PROGRAM]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize("command", ["narrate plan", "narrate -f html plan", "compare plan plan"])
def test_a_full_disk(shell, command):
    assert shell(f"{command} >/dev/full").startswith("lantern: error: No space left on device\n")


def test_closed_streams(shell):
    assert shell("narrate plan >&-") == ""
    assert "the input is empty" in shell("narrate <&-")


def test_an_output_encoding_that_lacks_a_character(shell):
    assert "no character U+65E5" in shell("narrate plan", PYTHONIOENCODING="latin-1")


@pytest.mark.parametrize("command", [["explain"], ["hybrid"], ["models", "drop"]])
def test_an_argument_that_is_not_utf8(lantern, module_db, command):
    assert "not valid UTF-8" in lantern(*command, "SELECT '\udce9'", "-d", module_db.dsn).stderr


def test_a_misspelt_command(lantern):
    assert "Did you mean 'narrate'?" in lantern("narate").stderr
    assert "Did you mean 'rows'?" in lantern("learn", "row").stderr


def test_explain_is_given_something_other_than_a_statement(lantern):
    Path("query.sql").write_text("SELECT 1")
    assert "a file's name" in lantern("explain", "query.sql").stderr
    assert "Leave EXPLAIN out" in lantern("explain", "explain analyze SELECT 1").stderr


@pytest.mark.parametrize("command", [["narrate"], ["workload"], ["compare", "absent.sql"]])
def test_a_missing_file_is_named(lantern, command):
    assert "absent.sql: could not read" in lantern(*command, "absent.sql").stderr


@pytest.mark.parametrize("package", ["torch", "sklearn", "transformers"])
def test_a_missing_training_package_is_named(lantern, monkeypatch, package):
    monkeypatch.setattr("lantern_training.commands.find_spec", lambda name: name != package)
    assert f"training needs {package}" in lantern("train").stderr
