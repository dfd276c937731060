"""PostgreSQL's double quotes around a name."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def unquoted(name: str) -> str:
    """A name that has no quotes stays as it is."""
    return name[1:-1].replace('""', '"') if name.startswith('"') else name
