"""Operators that lock or change rows."""

from typing import Final

from lantern.narration.sentence import Sentence
from lantern.plan.tree import Node
from lantern.quantities import digits

_DONE: Final = {"Insert": "inserted", "Update": "updated", "Delete": "deleted"}


def lock(node: Node, s: Sentence) -> None:
    direct = any(child.operation == node.operation for child in node.inputs)
    s.describe(node, "direct" if direct else "", s.sole_input(node, singular=True))
    if node.facts is not None and node.facts.lock:
        s.details.append(node.facts.lock)


def modify(node: Node, s: Sentence) -> None:
    s.names.scanned = ""  # ON CONFLICT compares the table's columns with excluded's.
    table = s.names.table(node) if node.relation_name else s.phrases["table.unnamed"]
    direct = any(child.operation == node.operation for child in node.inputs)
    s.describe(
        node, "direct" if direct else "", s.sole_input(node, singular=True) | {"values": table}
    )
    columns = node.facts.columns if node.facts else ()
    if node.conflict_resolution:
        _on_conflict(node, s, columns)
    elif node.facts is not None and node.facts.actions:
        s.add("write.actions", actions=s.phrases.series(node.facts.actions, joiner="list.or"))
    elif columns:
        s.add("write.setting", columns=s.phrases.series(columns))
    if node.output:
        s.close_with("write.returning")
    if node.actual_loops != 0:
        s.outcome = _changes(node, s)


def _on_conflict(node: Node, s: Sentence, columns: tuple[str, ...]) -> None:
    indexes = [s.names.quote(name) for name in node.conflict_arbiter_indexes]
    listed = s.phrases.series(indexes, joiner="list.or")
    on = s.phrases.say("write.conflict", indexes=listed) if indexes else ""
    action = node.conflict_resolution or ""
    s.close_with(
        f"write.{action if action in ('NOTHING', 'UPDATE') else 'other'}", on=on, action=action
    )
    if columns:
        s.close_with("write.setting", columns=s.phrases.series(columns))
    if node.conflict_filter:
        s.close_with("write.conflict_filter", cond=s.english(node.conflict_filter))


def _changes(node: Node, s: Sentence) -> str:
    """EXPLAIN's own row count for a write is that of RETURNING, so 0 does not mean "nothing"."""
    counts = {
        "inserted": node.tuples_inserted,
        "conflicted": node.conflicting_tuples,
        "updated": node.tuples_updated,
        "deleted": node.tuples_deleted,
        "skipped": node.tuples_skipped,
    }
    written = node.facts.written if node.facts else None
    if written is None and node.output and not node.rounded:
        written = node.rows  # RETURNING gives a row for each.
    if node.conflicting_tuples is not None:
        if written is not None:
            # EXPLAIN counts as inserted whatever did not conflict, even if a trigger refused it.
            counts["inserted"] = inserted = min(written, node.tuples_inserted or 0)
            counts["updated"] = written - inserted
    elif written is not None and node.operation in _DONE:
        counts = {_DONE[node.operation or ""]: written}
    known = {done: count for done, count in counts.items() if count is not None}
    shown = {done: count for done, count in known.items() if count}
    if known and not shown:
        return s.phrases["write.none"]
    told: list[str] = []
    for done, count in shown.items():
        rows = digits(count) if told else s.phrases.count("count.row", count)
        if done == "updated" and "conflicted" in shown:
            done = "resolved"
        told.append(s.phrases.say(f"write.{done}", rows=rows))
    return ", ".join(told)
