"""Prints the SQL that fills the table of built-in operators, for the extension's script."""

import json

from msgspec.structs import asdict

from lantern.poem.store import builtin_operators, builtin_sources


def seed_sql() -> str:
    """It replaces the table's contents, so that an upgrade script can run it too."""
    rows = [
        json.dumps({"source": source, "name": name, **asdict(operator)})
        for source in builtin_sources()
        for name, operator in builtin_operators(source).items()
    ]
    document = ",\n".join(rows)
    return (
        "DELETE FROM lantern.poem_builtin;\n"
        "INSERT INTO lantern.poem_builtin\n"
        "SELECT * FROM pg_catalog.jsonb_populate_recordset(NULL::lantern.poem_builtin, $json$[\n"
        f"{document}\n]$json$);\n"
    )


if __name__ == "__main__":
    print(seed_sql())
