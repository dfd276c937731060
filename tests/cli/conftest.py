import pytest
from click.testing import CliRunner

from lantern.cli import main


@pytest.fixture
def lantern(tmp_path, monkeypatch):
    """Runs the command in a folder of its own: lantern("narrate", "a.txt")."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin=None: CliRunner().invoke(
        main, arguments, input=stdin, catch_exceptions=False
    )
