"""The `lantern` command, in the test's own process or as a program."""

import sys

from click.testing import CliRunner

from lantern.cli import main

PROGRAM = [sys.executable, "-m", "lantern.cli"]


def lantern(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
