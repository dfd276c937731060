"""Advice for a workload as a script, and as JSON."""

from collections.abc import Iterator

from lantern.render.sections import Section, as_text
from lantern.render.wrapping import visible, wrap
from lantern.tuning.advisor import NewIndex, Tuning
from lantern.tuning.measuring import Measurement
from lantern.tuning.remedies import Remedy
from lantern.tuning.what_if import Query
from lantern.tuning.wording import needless_text, remedy_item, sections, statements_for, summary


def script(tuning: Tuning, width: int) -> Iterator[str]:
    """Only the new indexes run. What belongs in the application, or needs thought, is comment."""
    runnable = [statements_for(it) for it in tuning.indexes]
    for place, section in enumerate(sections(tuning)):
        yield from [""] * bool(place)
        if not (section.items and section.is_numbered):
            yield from _commented(as_text(section, width and max(width - 3, 1)))
            continue
        for item in section.items:
            if item.fix in runnable and not item.text:
                yield from wrap(item.advice, width, "-- ", "-- ")
                yield from (f"{it};" for it in item.fix)
            else:
                yield from _commented(as_text(Section("", "", [item]), width and max(width - 3, 1)))


def _commented(text: str) -> Iterator[str]:
    return (f"-- {visible(it)}".rstrip() for it in text.split("\n"))


def document(tuning: Tuning) -> dict[str, object]:
    total = sum(it.time for it in tuning.queries) or 1
    return {
        "Summary": summary(tuning),
        "Source": tuning.traffic.source,
        "Hidden": tuning.traffic.hidden,
        "Statements": [_statement(it, total) for it in tuning.queries],
        "Indexes": [_advice(it, tuning, total) for it in tuning.indexes],
        "Findings": [_advice(it, tuning, total) for it in tuning.remedies],
        "Withdrawn": [_advice(it, tuning, total) for it in tuning.withdrawn],
        "Refused": [
            {"Index": index.index.sql(), "Statement": query.number}
            for index, query in tuning.choice.refused.items()
        ],
        "Existing Indexes": [
            {
                "Name": it.index.name,
                "Kind": it.reason,
                "Size": it.index.size,
                "Text": needless_text(it),
            }
            for it in tuning.needless
        ],
    }


def _statement(query: Query, total: float) -> dict[str, object]:
    entry = query.entry
    return {
        "Statement": query.number,
        "Query": entry.text,
        "Line": entry.samples[0].line or None,
        "Calls": round(entry.calls),
        "Total Time": None if entry.time is None else round(entry.time, 3),
        "Share": round(query.time / total, 4),
        "Error": query.error.message if query.error else None,
    }


def _advice(advice: NewIndex | Remedy, tuning: Tuning, total: float) -> dict[str, object]:
    if isinstance(advice, NewIndex):
        own: dict[str, object] = {
            "Fix": statements_for(advice),
            "Relation": ".".join(filter(None, advice.candidate.table)),
            "Size": round(advice.candidate.size),
            "Helps": [_helped(it.query, it.costs) for it in advice.helps],
            "Loses HOT": [it.number for it in advice.loses_hot],
        }
    else:
        told, item = advice.told, remedy_item(advice, tuning)
        own = {
            "Code": told.code,
            "Relation": told.relation,
            "Text": " ".join(filter(None, (item.text, item.advice, item.rewrite, item.afterword))),
            "Fix": told.fix,
            "Rewrite": told.rewrite if told.is_whole else None,
            "Helps": [_helped(advice.query, told.costs)],
        }
    measured = _measured(tuning.measured.get(advice))
    return {**own, "Share": round(advice.saving / total, 4), "Measured": measured}


def _helped(query: Query, costs: tuple[float, float] | None) -> dict[str, object]:
    before, after = costs or (None, None)
    return {"Statement": query.number, "Cost Before": before, "Cost After": after}


def _measured(measured: Measurement | None) -> dict[str, object] | None:
    if measured is None or measured.problem:
        return None
    times = {"Time Before": round(measured.before, 3), "Time After": round(measured.after, 3)}
    return {**times, "Timed Out": measured.timed_out, "Same Rows": measured.same_rows}
