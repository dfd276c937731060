"""Databases as version 0.1.0 made them."""

import shutil
from pathlib import Path

from scripts.installation import installed_files

SCRIPT = Path(__file__).parents[1] / "upgrade/lantern--0.1.0.sql"
CREATE_OLD = "CREATE EXTENSION lantern VERSION '0.1.0' CASCADE"


def with_old_script(bare_postgres, server):
    """An installation of today's Lantern that can also create version 0.1.0."""
    for file in (*installed_files(server.postgres), SCRIPT):
        is_library = file.suffix == ".so"
        shutil.copy(file, bare_postgres.libraries if is_library else bare_postgres.extensions)
    return bare_postgres
