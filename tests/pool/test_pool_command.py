"""`lantern pool`: statements, scripts and the prompt."""

import os
import pty
import subprocess

import pytest

from support.command import PROGRAM
from support.pool import Pool

SCRIPT = """-- Don't; stop here.
UPDATE pg SET desc = 'rank; then
list' WHERE name = 'sort';;
/* it's; done */ SELECT desc FROM pg WHERE name = 'sort'
-- The end."""


@pytest.mark.parametrize("option", [[], ["-c"]])
def test_one_statement(pool, option):
    ran = pool.command(*option, "COMPOSE hash FROM pg")
    assert (ran.exit_code, ran.output) == (0, "hash $R1$\n")


@pytest.mark.parametrize(
    "content",
    [SCRIPT.encode(), SCRIPT.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "windows"],
)
def test_a_script(pool, tmp_path, content):
    (tmp_path / "course.pool").write_bytes(content)
    for ran in (pool.command("-f", tmp_path / "course.pool"), pool.command(stdin=content)):
        assert (ran.exit_code, ran.output) == (0, "UPDATE 1\nrank; then\nlist\n")


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (b"COMPOSE srot FROM pg", 'stdin:6: operator "srot" does not exist'),
        (b"COMPOSE 'sort FROM pg; RESET", "stdin:6: unterminated quoted string"),
        (b"/* RESET;", "stdin:6: unterminated comment"),
        (b"COMPOSE '\0' FROM pg", "without zero bytes"),
        (b"-- caf\xe9", "line 6 of the script is not in UTF-8"),
        (b" " * 2_000_000, "cannot exceed"),
    ],
    ids=lambda it: it[:12],
)
def test_a_script_that_fails_changes_nothing(pool, ending, words):
    ran = pool.command(stdin=SCRIPT.encode() + b"\n;" + ending)
    assert (ran.exit_code, ran.stdout, pool.changes()) == (1, "", "[]")
    assert words in ran.stderr


def test_stored_text_cannot_steer_the_terminal(pool):
    pool("UPDATE pg SET defn = '\x1b[2J' WHERE name = 'sort'")
    assert pool.command("SELECT defn FROM pg WHERE name = 'sort'").output == "\\x1b[2J\n"


def test_a_database_without_the_extension(db):
    db.execute("DROP EXTENSION lantern")
    assert "CREATE EXTENSION lantern" in Pool(db).command("RESET").stderr


@pytest.mark.parametrize("arguments", [["RESET", "pg"], ["import"], ["--replace", "RESET"]])
def test_wrong_usage(pool, arguments):
    assert pool.command(*arguments).exit_code == 2


def test_the_prompt_goes_on_after_a_mistake_and_keeps_a_history(pool, tmp_path):
    def typed(keys):
        ours, theirs = pty.openpty()
        command = [*PROGRAM, "pool", "-d", pool.db.dsn]
        environment = os.environ | {"LANTERN_POOL_HISTORY": str(tmp_path / "history")}
        with open(ours, "r+b", buffering=0) as terminal:
            terminal.write(keys)
            subprocess.run(
                command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment, timeout=60
            ).check_returncode()
            os.write(theirs, b"THE END")
            shown = b""
            while not shown.endswith(b"THE END"):
                shown += terminal.read(65536)
        os.close(theirs)
        return shown.decode()

    shown = typed(b"COMPOSE\nsrot FROM pg;\nhelp\nCOMPOSE sort FROM pg;\n\\q\n")
    assert (
        shown.index('Did you mean "sort"?') < shown.index("Attributes") < shown.index("sort $R1$")
    )
    previous = b"\x10"  # Control-P, as the up arrow.
    assert "sort $R1$" in typed(previous * 2 + b"\nquit\n")
