"""Advice for a workload, in words."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_uppercase

from lantern.advice.finding import Maintenance
from lantern.english.catalogue import PHRASES
from lantern.english.quantities import cost, digits, duration, in_words, rough_size, share, size
from lantern.render.sections import Item, Section, shortened
from lantern.tuning.advisor import NewIndex, Tuning
from lantern.tuning.existing import Needless
from lantern.tuning.measuring import Measurement
from lantern.tuning.remedies import Remedy
from lantern.tuning.what_if import Query

_SHOWN = 6
_MOST_LISTED = 5
_MUCH_OTHER_TIME = 0.05


def sections(tuning: Tuning) -> list[Section]:
    shown = _shown(tuning)
    items = [index_item(it, tuning, shown) for it in tuning.indexes]
    items += [remedy_item(it, tuning) for it in tuning.remedies]
    letters = ("".join(it) for length in count(1) for it in product(ascii_uppercase, repeat=length))
    for item, letter in zip(items, letters, strict=False):
        item.mark = letter
    lists = (
        ("withdrawn", [_withdrawn(it, tuning) for it in tuning.withdrawn] + _refused(tuning)),
        ("existing", _cut([needless_text(it) for it in tuning.needless])),
        ("unplanned", _cut([_unplanned(it) for it in tuning.queries if it.error])),
    )
    return [
        Section("", summary(tuning)),
        *([_time_section(tuning, shown)] if len(tuning.queries) > 1 else []),
        *([Section(PHRASES["report.remedy"], "", items)] if items else []),
        *(
            Section(PHRASES[f"tune.title.{name}"], "", [*map(Item, texts)], is_numbered=False)
            for name, texts in lists
            if texts
        ),
    ]


def summary(tuning: Tuning) -> str:
    traffic, queries, say = tuning.traffic, tuning.queries, PHRASES.say
    statements = _statements(len(queries))
    told = [
        say(
            f"tune.source.{traffic.source}" if queries else "tune.source.empty",
            runs=PHRASES.count("tune.run", sum(it.entry.calls for it in queries)),
            statements=statements,
            time=in_words(duration(sum(it.time for it in queries))),
        )
    ]
    if traffic.other_time > _MUCH_OTHER_TIME * tuning.total:
        told.append(say("tune.other_time", time=in_words(duration(traffic.other_time))))
    if traffic.hidden:
        told.append(say("tune.hidden", statements=_statements(traffic.hidden)))
    if tuning.indexes:
        indexes = PHRASES.count("tune.new", len(tuning.indexes))
        room = rough_size(sum(it.candidate.size for it in tuning.indexes), 2)
        saved = _share(sum(it.saving for it in tuning.indexes), tuning)
        told.append(say("tune.gain", indexes=indexes, size=room, share=saved))
    elif any(it.samples for it in queries) and not tuning.choice.over_budget:
        told.append(PHRASES["tune.no_index" if tuning.tries_indexes else "tune.no_planner"])
    told += [PHRASES["tune.over_budget"]] * tuning.choice.over_budget
    if failed := sum(1 for it in queries if it.error):
        told.append(say("tune.unplanned", statements=_statements(failed)))
    if any(it.statement.drawn for query in queries for it in query.samples):
        told.append(PHRASES["tune.drawn"])
    return " ".join(filter(None, told))


def _is_timed(tuning: Tuning) -> bool:
    return tuning.traffic.source in ("statistics", "log")


def _share(time: float, tuning: Tuning) -> str:
    part = in_words(share(time, sum(it.time for it in tuning.queries)))
    return PHRASES.say("tune.of_time" if _is_timed(tuning) else "tune.of_cost", share=part)


def _statements(number: int) -> str:
    return PHRASES.count("workload.statement", number)


def _shown(tuning: Tuning) -> list[Query]:
    """The costliest, and each one that is the main reason for a piece of advice."""
    wanted = {*tuning.queries[:_SHOWN], *tuning.choice.refused.values()}
    for it in (*tuning.indexes, *tuning.remedies, *tuning.withdrawn):
        wanted.update(
            [it.helps[0].query, *it.loses_hot[:1]] if isinstance(it, NewIndex) else [it.query]
        )
    return sorted(wanted, key=lambda it: it.number)


def _time_section(tuning: Tuning, shown: list[Query]) -> Section:
    total, timed = sum(it.time for it in tuning.queries), _is_timed(tuning)
    names = ("number", "share", "calls", "mean" if timed else "line", "statement")
    table = [[PHRASES[f"tune.column.{it}"] for it in names]]
    for it in shown:
        last = duration(it.time / it.entry.calls) if timed else str(it.entry.samples[0].line)
        table.append(
            [str(it.number), share(it.time, total), digits(it.entry.calls), last, it.entry.text]
        )
    times = [it.time for it in shown]
    if others := len(tuning.queries) - len(shown):
        times.append(max(0, total - sum(times)))
        table.append(["", share(times[-1], total), "", "", PHRASES.count("tune.other", others)])
    title = PHRASES["tune.title.time" if timed else "tune.title.cost"]
    return Section(title, "", table=table, shares=[it / (total or 1) for it in times])


def statements_for(index: NewIndex) -> list[str]:
    """The planner learns about an expression only from the next ANALYZE."""
    new = index.candidate.index
    return [new.sql(), *[Maintenance("ANALYZE", [new.table]).sql()] * new.has_expression]


def index_item(index: NewIndex, tuning: Tuning, shown: Sequence[Query]) -> Item:
    say, measured, best = PHRASES.say, tuning.measured.get(index), index.helps[0]
    before, after = best.costs
    gain = (
        say("tune.costs", before=cost(before), after=cost(after))
        if after < before
        else PHRASES["tune.no_bet"]
    )
    room = say("tune.roughly", size=rough_size(index.candidate.size))
    told = [
        say(
            "tune.index" if len(tuning.queries) > 1 else "tune.only_index",
            share=_share(index.saving, tuning),
            size=size(measured.size / 1024) if measured and measured.size else room,
            number=best.query.number,
            gain=gain,
        )
    ]
    if others := [it.query for it in index.helps[1:] if it.saving]:
        told.append(say("tune.also", statements=_listed(others, shown)))
    keys = " ".join(index.candidate.index.keys)
    told += [say("tune.inferred", key=it) for it in best.query.samples[0].inferred if it in keys]
    told += [say("tune.loses_hot", number=it.number) for it in index.loses_hot[:1]]
    if index.candidate.index.partitioned:
        told.append(say("index.blocks_writes", table=index.candidate.index.subject))
    return Item("", statements_for(index), " ".join([*told, *_measurement(measured)]))


def _listed(queries: list[Query], shown: Sequence[Query]) -> str:
    names = [str(it.number) for it in shown if it in queries]
    if not names:
        return PHRASES.count("tune.other", len(queries))
    names += [PHRASES.count("tune.more", len(queries) - len(names))] * (len(queries) > len(names))
    return PHRASES.say("tune.several" if len(names) > 1 else "tune.one", list=PHRASES.series(names))


def remedy_item(remedy: Remedy, tuning: Tuning) -> Item:
    told, say = remedy.told, PHRASES.say
    opening = ""
    if len(tuning.queries) > 1:
        key = "tune.remedy" if remedy.saving else "tune.finding" if told.step else "tune.stepless"
        opening = say(key, number=remedy.query.number, share=_share(remedy.saving, tuning))
    elif not remedy.saving and told.step:
        opening = PHRASES["tune.only_finding"]
    afterword = " ".join(_measurement(tuning.measured.get(remedy)))
    if remedy not in tuning.measured or tuning.measured[remedy].problem:
        afterword = f"{told.afterword} {afterword}".strip()
    text = f"{opening} {told.text}".strip()
    return Item(text, told.fix, told.advice, told.rewrite + ";" * told.is_whole, afterword)


def _measurement(measured: Measurement | None) -> Iterator[str]:
    if measured is None:
        return
    if measured.problem:
        known = measured.problem in ("unused", "writes")
        yield PHRASES.say(
            f"tune.unmeasured.{measured.problem if known else 'error'}", error=measured.problem
        )
        return
    times = {
        "before": in_words(duration(measured.before)),
        "after": in_words(duration(measured.after)),
    }
    yield PHRASES.say("tune.measured_cut" if measured.timed_out else "tune.measured", **times)
    if measured.same_rows is not None:
        yield PHRASES["tune.same_rows" if measured.same_rows else "tune.other_rows"]


def _withdrawn(advice: NewIndex | Remedy, tuning: Tuning) -> str:
    if isinstance(advice, NewIndex):
        what = PHRASES.say("tune.withdrawn.index", index=advice.candidate.index.definition())
    else:
        kind = "rewrite" if advice.told.is_whole else "setting"
        what = PHRASES.say(
            f"tune.withdrawn.{kind}", number=advice.query.number, fix="; ".join(advice.told.fix)
        )
    return " ".join([what, *_measurement(tuning.measured[advice])])


def _refused(tuning: Tuning) -> list[str]:
    return [
        PHRASES.say("tune.refused", index=index.index.definition(), number=query.number)
        for index, query in tuning.choice.refused.items()
    ]


def needless_text(it: Needless) -> str:
    room = size(it.index.size / 1024)
    return PHRASES.say(f"tune.existing.{it.reason}", name=it.index.name, size=room, other=it.other)


def _unplanned(query: Query) -> str:
    assert query.error
    text = shortened(query.entry.text, 60)
    return PHRASES.say("tune.failed", number=query.number, text=text, error=query.error.message)


def _cut(texts: list[str]) -> list[str]:
    if len(texts) <= _MOST_LISTED + 1:
        return texts
    return [*texts[:_MOST_LISTED], PHRASES.say("tune.rest", count=len(texts) - _MOST_LISTED)]
