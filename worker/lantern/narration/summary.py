"""What is said of a plan as a whole: the opening verdict and the closing notes."""

from typing import Final

from lantern.english.quantities import digits, duration, in_words, share
from lantern.narration.acts import Act
from lantern.narration.context import NarrationContext
from lantern.narration.counts import counted_node, has_unread
from lantern.narration.headings import times
from lantern.plan.counters import WRONG, error_of
from lantern.plan.operators import BITMAP_SEARCHES, JOINS, is_write, operator_of
from lantern.plan.partitions import read_members
from lantern.plan.timing import not_work
from lantern.plan.tree import Node, Plan, Trigger
from lantern.report import Part, Step

# A step is named in the verdict when it took most of a run that was long enough to time.
_DOMINANT_SHARE: Final = 0.6
_NOTICEABLE_MILLISECONDS: Final = 1
_LONG_MILLISECONDS: Final = 10  # Below this, nobody asks where the time went unless it is plain.
_MOST_TRIGGERS: Final = 6
_MANY_ROWS: Final = 1000
_LITTLE: Final = 0.25
# Their estimates are not of the rows that they give.
_UNCOUNTED: Final = frozenset({"ModifyTable", "Limit", *BITMAP_SEARCHES})


def summary(
    ctx: NarrationContext, steps: list[Step], outline: tuple[Part, ...], has_learned_counts: bool
) -> str:
    plan, phrases = ctx.plan, ctx.phrases
    cut_off = phrases["summary.cut_off"] if plan.cut_off else ""
    if not plan.is_planned:
        return phrases["summary.no_plan"] + cut_off
    if has_learned_counts:
        return phrases["opinion.summary"]
    if not plan.analyzed:
        estimated = ctx.options.costs and plan.root.plan_rows is not None
        if plan.runs:
            return phrases["summary.logged" if estimated else "summary.logged_bare"] + cut_off
        return phrases["summary.planned" if estimated else "summary.planned_bare"] + cut_off
    text = _result(ctx)
    if (total := _total(plan)) is not None and ctx.options.timing:
        key = "summary.time_of_steps" if plan.execution_time is None else "summary.time"
        text += phrases.say(key, time=in_words(duration(total)))
        if plan.planning_time is not None:
            text += phrases.say("summary.planning", time=in_words(duration(plan.planning_time)))
    return text + phrases["end.bare"] + _where_time_went(ctx, steps, outline) + cut_off


def _total(plan: Plan) -> float | None:
    """A pasted plan often lacks its last line."""
    return plan.root.time if plan.execution_time is None else plan.execution_time


def notes(ctx: NarrationContext) -> tuple[str, ...]:
    plan, phrases = ctx.plan, ctx.phrases
    if not plan.analyzed:
        if plan.runs:
            return (phrases["note.log_analyze"],)
        writes = any(map(is_write, plan.nodes)) or _creates(plan)
        hint = phrases["note.analyze_writes" if writes else "note.analyze"]
        return (hint,) if hint else ()
    told = [" ".join(_triggers(ctx))] if plan.triggers else []
    compiling = plan.jit.timing.get("Total") if plan.jit and ctx.options.timing else None
    if isinstance(compiling, int | float) and compiling > 0:
        parallel = any(node.workers_launched for node in plan.nodes)
        key = "note.jit_parallel" if parallel else "note.jit"
        told.append(phrases.say(key, time=in_words(duration(compiling))))
    return tuple(told)


def _creates(plan: Plan) -> bool:
    """Without the server's facts, only its text tells CREATE TABLE AS from its query."""
    if plan.root.facts is not None and plan.root.facts.creates:
        return True
    return plan.query_text is not None and plan.query_text[:6].lower() == "create"


def _result(ctx: NarrationContext) -> str:
    root, phrases = ctx.plan.root, ctx.phrases
    if not ctx.plan.returns_rows:
        return phrases["summary.ran"]
    if root.node_type != "ModifyTable" and root.rows is not None:
        rows = phrases.count("count.row", root.rows)
        if root.facts is not None and root.facts.creates:
            return phrases.say("summary.created", rows=rows, table=root.facts.creates)
        if _creates(ctx.plan):
            return phrases["summary.ran"]
        return phrases.say("summary.returned", rows=rows) if root.rows else phrases["summary.empty"]
    if root.facts is None or root.facts.written is None:
        return phrases["summary.ran"]
    rows = phrases.count("count.row", root.facts.written)
    key = "summary.Merge" if root.conflict_resolution == "UPDATE" else f"summary.{root.operation}"
    return phrases.say(key, rows=rows, table=ctx.names.relation(root))


def _where_time_went(ctx: NarrationContext, steps: list[Step], outline: tuple[Part, ...]) -> str:
    plan, say = ctx.plan, ctx.phrases.say
    total = _total(plan)
    if total is None or total < _NOTICEABLE_MILLISECONDS or steps[0].time is None:
        return ""
    if overhead := not_work(plan):
        return say(f"summary.{overhead[0]}", share=_share(min(overhead[1], total), total))
    hottest = max(steps, key=lambda step: step.time or 0.0)
    in_triggers = sum(trigger.time or 0.0 for trigger in plan.triggers)
    if total >= in_triggers >= _DOMINANT_SHARE * total:
        return say("summary.triggers", share=_share(in_triggers, total))
    if (plan.other_time or 0.0) >= _DOMINANT_SHARE * total:
        return say("summary.outside", share=_share(plan.other_time or 0.0, total))
    if len(steps) == 1:
        return ""
    if (hottest.time or 0.0) < _DOMINANT_SHARE * total:
        return _two_largest(ctx, steps, outline, total) if total >= _LONG_MILLISECONDS else ""
    part = _share(hottest.time or 0.0, total)
    return say("summary.hottest", share=part, number=hottest.number, gist=_gist(hottest, ctx))


def _two_largest(
    ctx: NarrationContext, steps: list[Step], outline: tuple[Part, ...], total: float
) -> str:
    """Parts of the user's own query if they took most of the time, and else steps."""
    say = ctx.phrases.say
    largest = [(part.time or 0.0, part.subject) for part in outline[:2] if part.subject]
    if sum([time for time, _ in largest]) < total / 2:
        largest = [
            (it.time or 0.0, say("summary.step", number=it.number, gist=_gist(it, ctx)))
            for it in sorted(steps, key=lambda step: -(step.time or 0.0))[:2]
        ]
    (time, what), (next_time, next_what) = largest[0], largest[-1]
    if len(largest) == 1 or next_time < _LITTLE * time:
        return say("summary.largest", share=_share(time, total), what=what) if time else ""
    second = in_words(share(next_time, total))
    return say("summary.two", share=_share(time, total), what=what, second=second, other=next_what)


def _share(part: float, total: float) -> str:
    return in_words(share(part, total)).capitalize()


def _gist(step: Step, ctx: NarrationContext) -> str:
    say, act = ctx.phrases.say, ctx.layout.acts[step.number - 1]
    node = act.node
    if is_write(node):
        return say("summary.writing", table=ctx.names.relation(node))
    if node.relation_name and node.members:
        if len(read := read_members(node)) > 1:
            key = "summary.partitions" if node.facts else "summary.tables"
            return say(key, count=f"{len(read):,}", table=ctx.names.short(node))
        node = read[0]
    if node.relation_name:
        # Processes that share a scan read the table once between them.
        loops = (node.actual_loops or 0.0) // (node.processes if node.shared else 1)
        repeated = (act.loop or act.block.repeated) and loops > 1
        key = "summary.rereading" if repeated else "summary.reading"
        if repeated and node.node_type != "Seq Scan":
            key = "summary.searching"
        return say(key, table=ctx.names.relation(node), count=digits(loops))
    if node.node_type in JOINS:
        return say("summary.operator", operator=ctx.engine.join_title(node, ctx))
    if node.node_type in ("Result", "ProjectSet"):
        return ctx.phrases["summary.computing"]
    busiest = max(step.nodes, key=lambda member: member.own_time or 0.0)
    title = ctx.titles.get(busiest) or ctx.wording.title(operator_of(busiest))
    return say("summary.operator", operator=title)


def _triggers(ctx: NarrationContext) -> list[str]:
    triggers = list(ctx.plan.triggers)
    if len(triggers) <= _MOST_TRIGGERS:
        return [_trigger(trigger, ctx) for trigger in triggers]
    triggers.sort(key=lambda trigger: -(trigger.time or 0.0))
    shown = [_trigger(trigger, ctx) for trigger in triggers[: _MOST_TRIGGERS - 1]]
    return [*shown, ctx.phrases.say("note.more_triggers", count=len(triggers) - len(shown))]


def _trigger(trigger: Trigger, ctx: NarrationContext) -> str:
    say, quote = ctx.phrases.say, ctx.names.quote
    timed = trigger.time is not None and ctx.options.timing
    return say(
        "note.constraint" if trigger.constraint_name else "note.trigger",
        name=quote(trigger.constraint_name or trigger.trigger_name or ""),
        table=say("note.table", name=quote(trigger.relation)) if trigger.relation else "",
        runs=times(trigger.calls, ctx.phrases),
        time=say("note.time", time=in_words(duration(trigger.time or 0.0))) if timed else "",
    )


def estimate_notes(ctx: NarrationContext, steps: list[Step], total: float) -> tuple[str, ...]:
    """Of a harmless wrong estimate. Inputs are told first, so the first is where it starts."""
    if not any((node.rows or 0.0) >= _MANY_ROWS for node in ctx.plan.nodes):
        return ()  # Any plan will do for so few.
    for act in ctx.layout.acts:
        node = counted_node(act)
        once = node.actual_loops == (node.processes if node.shared else 1)
        if max(node.rows or 0.0, node.plan_rows or 0.0) >= _MANY_ROWS and once:
            if not (node.node_type in _UNCOUNTED or 1 / WRONG < error_of(node) < WRONG):
                if node.members or node.may_stop or has_unread(act):
                    return ()
                return (_wrong_estimate(node, act, ctx) + _harm(steps[act.number :], total, ctx),)
    return ()


def _wrong_estimate(node: Node, act: Act, ctx: NarrationContext) -> str:
    error, phrases = error_of(node), ctx.phrases
    key = "note.too_few" if error > 1 else "note.too_many" if node.rows else "note.none_came"
    expected = phrases.count("count.row", node.plan_rows or 0.0)
    if node.shared and node.processes > 1:
        expected = phrases.say("note.each_process", rows=expected)
    return phrases.say(
        key, expected=expected, step=act.number, factor=f"{max(error, 1 / error):,.0f}"
    )


def _harm(later: list[Step], total: float, ctx: NarrationContext) -> str:
    time = sum([step.time or 0.0 for step in later])
    if not later or later[0].time is None or time > _LITTLE * total:
        return ""
    return " " + ctx.phrases.say("note.little_after", time=in_words(duration(time)))
