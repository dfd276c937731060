"""Prints the SQL function that lists the built-in operators, for the extension's script."""

import json

from msgspec.structs import asdict

from lantern.poem.store import builtin_operators, builtin_sources


def seed_sql() -> str:
    rows = [
        json.dumps({"source": source, "name": name, **asdict(operator)})
        for source in builtin_sources()
        for name, operator in builtin_operators(source).items()
    ]
    document = ",\n".join(rows)
    return (
        "CREATE FUNCTION lantern.poem_shipped() RETURNS jsonb LANGUAGE sql STABLE\n"
        "SET search_path = pg_catalog, pg_temp AS $sql$\n"
        f"SELECT $json$[\n{document}\n]$json$::jsonb\n$sql$;\n"
    )


if __name__ == "__main__":
    print(seed_sql())
