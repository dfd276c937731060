"""SQL Server's showplan XML, estimated or actual: the statements of its batches."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lantern.plan.facts import MissingIndex, RelOp, Showplan, ShowplanWarning
from lantern.plan.tree import Node, Plan
from lantern.readers import limits, xml
from lantern.readers.excerpt import Excerpt
from lantern.readers.showplan.expressions import figure, unbracketed
from lantern.readers.showplan.operators import read_tree, warnings_of

Context = tuple[tuple[str, str], ...]


def read(text: Excerpt) -> list[Plan]:
    plans = []
    for root, cut_off in xml.roots(text, "ShowPlanXML"):
        if sum(1 for _ in root.iter("RelOp")) > limits.MAX_NODES:
            raise limits.too_large(limits.MAX_NODES, "nodes")
        found = [_plan(*place) for place in _query_plans(root)] or _without_plans(root)
        for plan in found[-1:]:
            plan.cut_off = cut_off
        plans += found
    return plans


def _query_plans(root: Element) -> Iterator[tuple[Element, Element, Context]]:
    """Each QueryPlan in the order of the batch, with its statement and its context."""
    pending: list[tuple[Element, Element, Context]] = [(root, root, ())]
    while pending:
        element, statement, context = pending.pop()
        if element.tag == "QueryPlan":
            if element.find("RelOp") is not None:
                yield element, statement, context
            continue
        statement = element if element.tag.startswith("Stmt") else statement
        if place := _place(element, _text(statement)):
            context = (*context, place)
        pending += [(child, statement, context) for child in reversed(element)]


def _text(statement: Element) -> str:
    return statement.get("StatementText", "").strip()


def _place(element: Element, query: str) -> tuple[str, str] | None:
    if element.tag in ("Then", "Else"):
        return element.tag.lower(), query
    if element.tag in ("StoredProc", "UDF"):
        return "procedure", element.get("ProcName", "").partition(";")[0]
    if element.tag == "Operation":
        return "cursor", element.get("OperationType", "")
    return None


def _without_plans(root: Element) -> list[Plan]:
    """Statements such as USE and PRINT are told only when the batch has nothing else."""
    return [
        Plan(
            Node("Statement", showplan=RelOp(kind)),
            source="sqlserver",
            query_text=_text(statement) or None,
            is_planned=False,
        )
        for statement in root.iter()
        if (kind := statement.get("StatementType"))
    ]


def _plan(element: Element, statement: Element, context: Context) -> Plan:
    root = read_tree(element.findall("RelOp")[0])
    times = element.find("QueryTimeStats")
    if not root.actual_total_time:  # Showplan counts whole milliseconds, so 0 tells nothing.
        for node in root.walk():
            node.actual_total_time = None
    return Plan(
        root,
        source="sqlserver",
        query_text=_text(statement) or None,
        execution_time=None if times is None else figure(times, "ElapsedTime") or None,
        showplan=Showplan(_warnings(element), tuple(_missing_indexes(element))),
        context=context,
        returns_rows=statement.get("StatementType") == "SELECT",
        resolution=1,
    )


def _warnings(element: Element) -> tuple[ShowplanWarning, ...]:
    """The names of the filtered indexes that went unused stand apart from their warning."""
    unmatched = tuple(
        tuple(unbracketed(index.get(part, "")) for part in ("Schema", "Table", "Index"))
        for index in element.iterfind("UnmatchedIndexes/Parameterization/Object")
    )
    others = tuple(
        warning for warning in warnings_of(element) if warning.kind != "UnmatchedIndexes"
    )
    return (*others, ShowplanWarning("UnmatchedIndexes", (), unmatched)) if unmatched else others


def _missing_indexes(element: Element) -> Iterator[MissingIndex]:
    for group in element.iterfind("MissingIndexes/MissingIndexGroup"):
        for index in group.iterfind("MissingIndex"):
            yield MissingIndex(
                database=unbracketed(index.get("Database", "")),
                schema=unbracketed(index.get("Schema", "")),
                table=unbracketed(index.get("Table", "")),
                equality=_columns(index, "EQUALITY"),
                inequality=_columns(index, "INEQUALITY"),
                included=_columns(index, "INCLUDE"),
                impact=figure(group, "Impact") or 0,
            )


def _columns(index: Element, usage: str) -> tuple[str, ...]:
    columns = index.iterfind(f"ColumnGroup[@Usage='{usage}']/Column")
    return tuple(unbracketed(column.get("Name", "")) for column in columns)
