import pytest

from support import command


@pytest.fixture
def lantern(tmp_path, monkeypatch):
    """Runs the command in a folder of its own: lantern("narrate", "a.txt")."""
    monkeypatch.chdir(tmp_path)
    return command.lantern
