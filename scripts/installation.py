"""Putting Lantern into an installation of PostgreSQL, and taking it out again."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from .commands import SetupError, say
from .discovery import stop_supervisors
from .extension import install_extension
from .postgres import OUR_FILES, WORKER_FOLDER, Postgres
from .prerequisites import require_complete
from .usage import require_unused
from .worker import install_worker, wants_compiling

# The vector index from lanterndata has files of the same names. Only ours hold this word.
SIGNATURE = b"NARRATE"

NEXT_STEPS = """\
Lantern is installed for PostgreSQL {major}. To switch it on, with no restart, run as a superuser
(adding it to the list, if session_preload_libraries already has one):

    ALTER SYSTEM SET session_preload_libraries = 'lantern';
    SELECT pg_reload_conf();
    CREATE EXTENSION lantern CASCADE;

New connections can then use EXPLAIN (NARRATE). `{command} doctor` checks the result."""

UPGRADE_STEPS = """\
Lantern is installed again for PostgreSQL {major}, and narration goes on working. To finish an
upgrade, restart the server if lantern is in shared_preload_libraries. Then run as a superuser, in a
new connection to each database that has the extension:

    ALTER EXTENSION lantern UPDATE;

`{command} doctor` checks the result, or says how to switch Lantern on."""


def install(postgres: Postgres) -> None:
    if os.environ.get("DESTDIR"):
        raise SetupError("DESTDIR is not supported here; docs/install.md says how to package")
    require_complete(postgres)
    require_ours(postgres)
    require_writable(postgres)
    upgrading = bool(installed_files(postgres))
    say(f"Installing the extension and its worker into {postgres.libraries}")
    python = install_worker(worker_folder(postgres), wants_compiling())
    with TemporaryDirectory() as name:
        build, staged = Path(name, "build"), Path(name, "staged")
        install_extension(postgres, python, build, staged)
        for file in filter(Path.is_file, staged.rglob("*")):
            replace(file, "/" / file.relative_to(staged))
    # A worker that goes on would refuse the new library, and import a mix of old and new code.
    stop_supervisors(postgres)
    steps = UPGRADE_STEPS if upgrading else NEXT_STEPS
    say(steps.format(major=postgres.major, command=link_command(postgres)))


def uninstall(postgres: Postgres, force: bool) -> None:
    if not installed_files(postgres) and not worker_folder(postgres).exists():
        say(f"Lantern is not installed for PostgreSQL {postgres.major}")
        return
    require_ours(postgres)
    require_writable(postgres)
    require_unused(postgres, trust_unchecked=force)
    if command_link().resolve() == command(postgres).resolve():
        command_link().unlink()
    for file in installed_files(postgres):
        file.unlink()
    stop_supervisors(postgres)
    if worker_folder(postgres).exists():
        shutil.rmtree(worker_folder(postgres))
    say(f"Lantern is removed from PostgreSQL {postgres.major}")


def worker_folder(postgres: Postgres) -> Path:
    """Beside the library: the server can read that, and each installation has its own."""
    return postgres.libraries / WORKER_FOLDER


def installed_files(postgres: Postgres) -> list[Path]:
    entries = (*postgres.libraries.iterdir(), *postgres.extensions.iterdir())
    return [entry for entry in entries if OUR_FILES.match(entry.name)]


def require_ours(postgres: Postgres) -> None:
    for file in installed_files(postgres):
        if file.suffix != ".sql" and SIGNATURE not in file.read_bytes():
            raise SetupError(
                f"{file} belongs to another project that is also called lantern\n"
                "Nothing was changed. The two cannot share an installation of PostgreSQL."
            )


def require_writable(postgres: Postgres) -> None:
    for folder in (postgres.libraries, postgres.extensions):
        if not os.access(folder, os.W_OK):
            raise SetupError(f"you may not write to {folder}; run make with sudo")


def replace(source: Path, target: Path) -> None:
    """In one step, because a session that finds half a library cannot log in."""
    incoming = target.with_name(f".{target.name}.new")
    shutil.copy(source, incoming)
    incoming.replace(target)


def command(postgres: Postgres) -> Path:
    return worker_folder(postgres) / "bin/lantern"


def command_link() -> Path:
    return Path(os.environ.get("BINDIR") or "/usr/local/bin", "lantern")


def link_command(postgres: Postgres) -> Path:
    """Put the command on the PATH if its name is free there; returns where it can be run."""
    link = command_link()
    if os.access(link.parent, os.W_OK) and not os.path.lexists(link):
        link.symlink_to(command(postgres))
    return link if link.resolve() == command(postgres).resolve() else command(postgres)
