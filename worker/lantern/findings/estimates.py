"""stale_statistics and correlated_columns: a wrong estimate that cost time, where it starts."""

from collections.abc import Collection

from lantern.catalog.tables import Table, TableColumn
from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.shapes import APPENDS, folded_inputs, source_of
from lantern.findings.spelling import table_sql
from lantern.findings.stakes import examined, rows_of
from lantern.findings.terms import EQUAL, LIST, Reading, Scope, Term
from lantern.narration.quoting import array_elements
from lantern.plan.expression import Literal, Tested
from lantern.plan.expression_parser import parse
from lantern.plan.tree import Node

WRONG = 10  # The factor by which an estimate must be off.
_INHERITED = 4  # An input that is off by this much is where a node's error comes from.
_MUCH_WORK = 40_000
# ANALYZE keeps 100 common values and 100 buckets, so it cannot miss this share of a table.
_UNMISSABLE = 0.01
_GROWTH = 1.1
_MOST_STATISTICS_COLUMNS = 8


def error_of(node: Node) -> float:
    """The rows found over the rows expected. A node that was stopped early has not fallen short."""
    if not node.actual_loops or node.plan_rows is None:
        return 1
    error = max((node.rows or 0) / node.actual_loops, 1) / max(node.plan_rows, 1)
    return max(error, 1) if node.stops_early else error


def misled_loop(join: Node, case: Case) -> Verdict:
    """A nested loop was chosen for a few rows, and got many."""
    if len(join.inputs) != 2 or join.rows is None:
        return None
    outer, inner = join.inputs
    wrong = [side for side in (outer, inner) if error_of(side) >= WRONG]
    if not wrong or sum(examined(it) + (it.actual_loops or 0) for it in inner.walk()) < _MUCH_WORK:
        return None
    if (inner.actual_loops or 0) < 2 * WRONG or error_of(outer) < WRONG > error_of(_kept(inner)):
        return None
    stake = case.stakes.own(join) + case.stakes.whole(inner)
    harm = case.say("estimate.loop", step=case.step(join), runs=inner.actual_loops)
    for side in wrong:
        if suspect := blame(origin(side, case), stake, [join, *inner.walk()], case, harm):
            return suspect
    return None


def _kept(inner: Node) -> Node:
    return inner.inputs[0] if inner.node_type == "Materialize" and inner.inputs else inner


def misled_hash(join: Node, case: Case) -> Verdict:
    """The larger input was taken for the smaller, and hashing it spilled to disk."""
    if len(join.inputs) != 2:
        return None
    outer, hashed = join.inputs
    if (hashed.hash_batches or 1) == 1 or error_of(hashed) < WRONG:
        return None
    if rows_of(hashed) < max(_MUCH_WORK, 2 * rows_of(outer)):
        return None
    stake = case.stakes.own(join) + case.stakes.own(hashed)
    harm = case.say("estimate.hash", step=case.step(join))
    return blame(origin(hashed, case), stake, [join, hashed], case, harm)


def origin(node: Node, case: Case) -> Node:
    """Where an underestimate starts: the lowest node that it can be followed down to."""
    while not node.relation_name:
        inputs = [it for it in _feeders(node, case) if error_of(it) >= _INHERITED]
        if not inputs:
            break
        node = max(inputs, key=rows_of if node.node_type in APPENDS else error_of)
    return max(node.members, key=_excess) if node.members else node


def _feeders(node: Node, case: Case) -> list[Node]:
    if node.node_type == "CTE Scan":
        # Nested CTEs may share a name; one that contains its reader is not the one meant.
        named = [it for it in case.plan.nodes if it.subplan_name == f"CTE {node.cte_name}"]
        return named if len(named) == 1 and _comes_before(named[0], node, case) else []
    return folded_inputs(node, case)


def _comes_before(cte: Node, reader: Node, case: Case) -> bool:
    return case.step(cte) < case.step(reader)


def _excess(node: Node) -> float:
    return (node.rows or 0) - (node.plan_rows or 0) * (node.actual_loops or 0)


def mistake(node: Node, case: Case) -> str:
    """The sentence that tells a wrong estimate."""
    loops = node.actual_loops or 1
    if not case.options.costs:
        return case.say("estimate.low" if error_of(node) > 1 else "estimate.high", step=case.step(node))
    repeated = loops > node.processes
    scale = loops if node.shared and not repeated else 1
    return case.say(
        "estimate.each_run" if repeated else "estimate.wrong",
        step=case.step(node),
        expected=case.phrases.count("count.row", (node.plan_rows or 0) * scale),
        found=(node.rows or 0.0) / loops * scale,
    )


def blame(
    node: Node, stake: float, explains: Collection[Node], case: Case, harm: str = ""
) -> Suspect | None:
    """The finding for a wrong estimate that starts at this node, if its cause can be told."""
    node = max(node.members, key=lambda it: abs(_excess(it))) if node.members else node
    for scan in [node] if node.relation_name else _scans_joined(node, case):
        if suspect := _diagnose(scan, scan is node, case):
            harm = harm or case.say("estimate.scan")
            suspect.text = f"{mistake(node, case)} {harm} {suspect.text}"
            suspect.stake, suspect.explains = stake, explains
            suspect.node, suspect.relation = node, case.relation(scan)
            return suspect
    return None


def _scans_joined(join: Node, case: Case) -> list[Node]:
    sources = [source_of(side, case) for side in join.inputs[:2]] if join.join_type else []
    return [source for source in sources if source.relation_name and not source.members]


def _diagnose(scan: Node, is_origin: bool, case: Case) -> Suspect | None:
    condition = " AND ".join(filter(None, (scan.index_cond, scan.recheck_cond, scan.filter)))
    names = Scope(scan).columns(parse(condition)) if condition else []
    table = case.stored_table(scan, names) or case.table(scan)
    if table is None:
        plain = is_origin and case.catalog is None
        return _guess(scan, Scope(scan).read(condition), case) if plain else None
    if table.rows is None and table.pages is None:
        return None  # The caller may not see all of it.
    if table.kind not in "rmp" or not table.columns or table.name != scan.relation_name:
        return None
    reading = Scope(scan, table).read(condition)
    if evidence := _neglect(table, names, case) or (is_origin and _outdated(scan, reading, table)):
        return _stale(evidence, scan, table, case)
    grown = _has_grown(table, case)
    related = _fixed_columns(reading)
    if is_origin and len(related) > 1 and error_of(scan) > 1:
        if not grown or all(_share(term, table) is not None for term in reading.terms):
            return _correlated(related, scan, table, case)
    return _stale("grown", scan, table, case) if grown and (is_origin or _has_doubled(table)) else None


def _neglect(table: Table, names: list[str], case: Case) -> str:
    columns = [table.columns.get(name) for name in names] or list(table.columns.values())
    known = [column for column in columns if column is not None]
    return "never" if known and all(column.nulls is None for column in known) else ""


def _outdated(scan: Node, reading: Reading, table: Table) -> str:
    """Counters of changed rows mislead after a load, so this goes by what the statistics say."""
    whole = max(table.rows or 0, rows_of(scan))
    terms = reading.terms
    if not terms and not reading.others and not reading.choices:
        return "size"
    if max(rows_of(scan), scan.plan_rows or 0) < _UNMISSABLE * whole:
        return ""
    # Several conditions cannot match more rows than any one of them does.
    shares = [_share(term, table) for term in terms]
    if any(it is not None and it * whole * _INHERITED < rows_of(scan) for it in shares):
        return "values"
    simple = all(term.is_plain and _is_fixed(term) for term in terms)
    alone = len({term.column for term in terms}) == 1 and not reading.others + reading.choices
    return "values" if simple and alone and all(it.kind != "pattern" for it in terms) else ""


def _is_fixed(term: Term) -> bool:
    """The planner knew the value, which it does not for a parameter or a subquery."""
    return term.value is None or isinstance(term.value, Literal)


def _share(term: Term, table: Table) -> float | None:
    """The share of the rows that the statistics expect an equality to keep."""
    column = table.columns.get(term.column)
    if column is None or not term.is_plain or term.kind not in (EQUAL, LIST):
        return None
    if isinstance(term.source, Tested) and term.source.test == "IS NULL":
        return column.nulls
    if not isinstance(term.value, Literal):
        return None
    values = [term.value] if term.kind == EQUAL else array_elements(term.value)
    return sum(_frequency(value.value, column) for value in values) if values else None


def _frequency(value: str, column: TableColumn) -> float:
    shares = column.common_shares or ()
    common = dict(zip(map(_canonical, column.common_values or ()), shares, strict=False))
    others = max((column.distinct or 0) - len(shares), 1)
    return common.get(_canonical(value), max(0, 1 - sum(shares) - (column.nulls or 0)) / others)


def _canonical(value: str | None) -> str | float:
    """The same value can be spelled differently in a plan and in the statistics."""
    text = (value or "").rstrip().removesuffix(" 00:00:00")
    try:
        return float(text)
    except ValueError:
        return {"true": "t", "false": "f"}.get(text, text)


def _has_grown(table: Table, case: Case) -> bool:
    written = any(it.operation and it.relation_name == table.name for it in case.plan.nodes)
    return not written and (table.pages or 0) > _GROWTH * (table.pages_then or 0) + 1


def _has_doubled(table: Table) -> bool:
    return (table.pages or 0) > 2 * (table.pages_then or 0)


def _fixed_columns(reading: Reading) -> list[str]:
    plain = [term.column for term in reading.terms if term.is_plain and _is_fixed(term)]
    equal = [term for term in reading.terms if term.is_plain and term.kind in (EQUAL, LIST)]
    return list(dict.fromkeys(plain))[:_MOST_STATISTICS_COLUMNS] if equal else []


def _stale(evidence: str, scan: Node, table: Table, case: Case) -> Suspect:
    name = case.telling.names.relation(scan)
    text = case.say(f"stale.{evidence}", table=name)
    return Suspect("stale_statistics", 0, text, case.say("stale.advice"), (f"ANALYZE {table.sql}",))


def _correlated(columns: list[str], scan: Node, table: Table, case: Case) -> Suspect | None:
    covering = [it for it in table.statistics if set(it.columns) >= set(columns)]
    if covering:
        built = any(it.built for it in covering)
        return None if built else _stale("unbuilt", scan, table, case)
    text = case.say("correlated.cause", columns=case.phrases.series(columns))
    return Suspect(
        "correlated_columns", 0, text, case.say("correlated.advice"), _statistics(columns, table)
    )


def _statistics(columns: list[str], table: Table) -> tuple[str, ...]:
    """Before version 16 the object needs a name. It goes in the table's schema."""
    words = "_".join([table.name, *columns]).lower()
    stem = "".join(it if it.isascii() and it.isalnum() else "_" for it in words)[:50]
    name = f"{table.schema_sql}.stats_{stem}"
    return (
        f"CREATE STATISTICS IF NOT EXISTS {name} ON {', '.join(columns)} FROM {table.sql}",
        f"ANALYZE {table.sql}",
    )


def _guess(scan: Node, reading: Reading, case: Case) -> Suspect | None:
    """A saved plan shows that the statistics misled the planner, but not why."""
    terms = reading.terms
    if reading.others or reading.choices or not all(it.is_plain and _is_fixed(it) for it in terms):
        return None
    columns, fix = _fixed_columns(reading), (f"ANALYZE {table_sql(scan)}",)
    if len(columns) > 1:
        text = case.say("correlated.maybe", columns=case.phrases.series(columns))
        return Suspect("correlated_columns", 0, text, case.say("correlated.try"), fix)
    text = case.say("stale.maybe", table=case.telling.names.relation(scan))
    return Suspect("stale_statistics", 0, text, case.say("stale.advice"), fix)
