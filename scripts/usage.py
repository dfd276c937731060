"""What still needs Lantern's files. A server told to load a missing library admits nobody."""

from collections.abc import Iterator
from pathlib import Path

from .commands import SetupError
from .discovery import FoundCluster, clusters_of, is_packaged
from .postgres import Postgres

# `others` is the list without Lantern, as SQL literals; null if Lantern is all that it holds.
NAMING_LANTERN = r"""
SELECT place.*, string_agg(quote_literal(library), ', ') FILTER (WHERE NOT ours) AS others
FROM ({}) AS place,
     LATERAL (SELECT btrim(item, ' "') FROM string_to_table(setting, ',') item) l (library),
     LATERAL (SELECT library ~ '(^|/)lantern(\.so|\.dylib)?$') o (ours)
WHERE name LIKE '%\_preload\_libraries'
GROUP BY name, setting, origin HAVING bool_or(ours)
"""
IN_FILES = "SELECT lower(name) AS name, setting, sourcefile AS origin FROM pg_file_settings"
IN_EFFECT = """
SELECT name, setting, source AS origin FROM pg_settings
WHERE source IN ('configuration file', 'command line')
"""
FOR_ROLES = """
SELECT option_name AS name, option_value AS setting,
       'ROLE ' || CASE setrole WHEN 0 THEN 'ALL' ELSE setrole::regrole::text END
               || coalesce(' IN DATABASE ' || quote_ident(datname), '') AS origin
FROM pg_db_role_setting LEFT JOIN pg_database ON oid = setdatabase, pg_options_to_table(setconfig)
"""
DATABASES = "SELECT datname FROM pg_database WHERE datallowconn AND datconnlimit <> -2"
EXTENSION = "SELECT extname FROM pg_extension WHERE extname = 'lantern'"

FORCE = "If you are sure that none of them loads Lantern, add FORCE=yes."


def require_unused(postgres: Postgres, trust_unchecked: bool) -> None:
    clusters = clusters_of(postgres)
    uses, unchecked = [], []
    for cluster in clusters:
        try:
            if steps := [*steps_to_unload(cluster), *steps_to_drop(cluster)]:
                uses.append("\n    ".join([f"On the cluster in {cluster.data}:", *steps]))
        except (SetupError, OSError, ValueError) as error:
            reason = str(error).splitlines()[-1]
            unchecked.append(f"The cluster in {cluster.data} could not be checked: {reason}")
    if not clusters and not is_packaged(postgres):
        unchecked.append("No cluster of this installation is running.")
    if uses:
        raise SetupError("\n".join(["Lantern is still in use, so nothing was removed", *uses]))
    if unchecked and not trust_unchecked:
        advice = f"Start your clusters so that they can be checked.\n{FORCE}"
        raise SetupError("\n".join(["nothing was removed", *unchecked, advice]))


def steps_to_unload(cluster: FoundCluster) -> Iterator[str]:
    in_files, in_effect, for_roles = (
        cluster.rows(NAMING_LANTERN.format(places)) for places in (IN_FILES, IN_EFFECT, FOR_ROLES)
    )
    for row in for_roles:
        yield alteration(row["origin"], row["name"], row["others"])
    for row in in_files:
        if Path(row["origin"]).name == "postgresql.auto.conf":
            yield alteration("SYSTEM", row["name"], row["others"])
        else:
            yield f"-- take lantern out of {row['name']} in {row['origin']}"
    if any(row["origin"] == "command line" for row in in_effect):
        yield "-- restart the server without lantern on its command line"
    elif any(row["name"] == "shared_preload_libraries" for row in in_effect):
        yield "-- restart the server"
    elif in_files or in_effect:
        yield "SELECT pg_reload_conf();"


def alteration(target: str, name: str, others: str | None) -> str:
    return f"ALTER {target} SET {name} = {others};" if others else f"ALTER {target} RESET {name};"


def steps_to_drop(cluster: FoundCluster) -> Iterator[str]:
    for row in cluster.rows(DATABASES):
        if cluster.rows(EXTENSION, row["datname"]):
            where = f"in database {row['datname']!r}"
            yield f"DROP EXTENSION lantern;  -- {where}; deletes its edited wording and models"
