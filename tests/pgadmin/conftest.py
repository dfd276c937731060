"""pgAdmin 4, as `make test-pgadmin` installs it, with its Query Tool open in Chromium."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from psycopg2.extensions import parse_dsn

from scripts.commands import CHECKOUT
from support.browser import chromium
from support.query_tool import QueryTool

BIN = CHECKOUT / "build" / "pgadmin" / "bin"
TURNED_OFF = """SERVER_MODE UPGRADE_CHECK_ENABLED MASTER_PASSWORD_REQUIRED USE_OS_SECRET_STORAGE
    AUTO_DISCOVER_SERVERS SHOW_GRAVATAR_IMAGE LLM_ENABLED"""
STARTUP_SECONDS = 180


@pytest.fixture(scope="module")
def query_tool(module_db, tmp_path_factory):
    with pgadmin(module_db.dsn, tmp_path_factory.mktemp("pgadmin")) as url, chromium() as browser:
        tab = browser.new_page(viewport={"width": 1400, "height": 900})
        yield QueryTool.open(tab, url, parse_dsn(module_db.dsn)["dbname"])


@contextmanager
def pgadmin(dsn, folder):
    """In desktop mode pgAdmin has no login, so a key keeps the machine's other users out."""
    port, key = free_port(), os.urandom(16).hex()
    settings = dict.fromkeys(TURNED_OFF.split(), False) | {"DATA_DIR": str(folder)}
    (folder / "config_local.py").write_text("".join(f"{k} = {v!r}\n" for k, v in settings.items()))
    (folder / "servers.json").write_text(json.dumps({"Servers": {"1": registration(dsn)}}))
    own = {"PYTHONPATH": str(folder), "PGADMIN_INT_PORT": str(port), "PGADMIN_INT_KEY": key}
    how = {"env": os.environ | own, "cwd": folder}
    for arguments in (["setup-db"], ["load-servers", "servers.json"]):
        subprocess.run([BIN / "pgadmin4-cli", *arguments], check=True, **how)
    with subprocess.Popen([BIN / "pgadmin4"], **how) as process:
        try:
            wait_until_listening(process, port)
            yield f"http://127.0.0.1:{port}/?key={key}"
        finally:
            process.kill()


def registration(dsn):
    parts = parse_dsn(dsn)
    return {
        "Name": "Lantern",
        "Group": "Servers",
        "Host": parts["host"],
        "Port": int(parts["port"]),
        "Username": parts["user"],
        "MaintenanceDB": parts["dbname"],
        "DBRestriction": parts["dbname"],
        "ConnectionParameters": {"passfile": os.devnull},  # Or pgAdmin asks for a password.
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until_listening(process, port):
    deadline = time.monotonic() + STARTUP_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail("pgAdmin did not start")
