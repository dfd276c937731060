"""EXPLAIN (NARRATE) and the SQL functions, as a client on the same machine sees them."""

from functools import partial
from typing import Any

from benchmarks.inputs import QUERIES, fresh, saved_plan
from benchmarks.timing import show, side_by_side

COMPARISONS = {
    "": ("NARRATE rule", "NARRATE neural", "NARRATE classic"),
    "FORMAT JSON": ("NARRATE rule, FORMAT JSON",),
    "ANALYZE": ("ANALYZE, NARRATE rule",),
}
POOL = {
    "SELECT": "SELECT defn FROM pg WHERE name = 'hashjoin'",
    "COMPOSE": "COMPOSE hash, hashjoin FROM pg",
    "UPDATE": "UPDATE pg SET alias = 'scan' WHERE name = 'seqscan'",
}


def run(cursor: Any) -> None:
    for plain, narrated in COMPARISONS.items():
        columns = {size: _explains(cursor, q, (plain, *narrated)) for size, q in QUERIES.items()}
        show("EXPLAIN", columns)
    show("Saved plan", {size: _saved(cursor, query) for size, query in QUERIES.items()})
    show("POOL", {"one statement": _pool(cursor)})


def _explains(cursor: Any, query: str, choices: tuple[str, ...]) -> dict[str, float]:
    def explain(options: str) -> None:
        cursor.execute(f"EXPLAIN {options and f'({options})'} {fresh(query)}")

    return side_by_side({options or "plain": partial(explain, options) for options in choices})


def _saved(cursor: Any, query: str) -> dict[str, float]:
    plan = [saved_plan(cursor, query, "JSON")]
    calls = {"a cast to jsonb": "jsonb_typeof(%s::jsonb)", "lantern.narrate": "lantern.narrate(%s)"}
    return side_by_side(
        {name: partial(cursor.execute, f"SELECT {call}", plan) for name, call in calls.items()}
    )


def _pool(cursor: Any) -> dict[str, float]:
    plain = "SELECT defn FROM lantern.poperators WHERE source = 'pg' AND name = 'hashjoin'"
    call = "BEGIN; SELECT lantern.pool(%s); ROLLBACK"
    return side_by_side(
        {"the SELECT in SQL": partial(cursor.execute, plain)}
        | {name: partial(cursor.execute, call, [text]) for name, text in POOL.items()}
    )
