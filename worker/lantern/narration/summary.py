"""What is said of a plan as a whole: the opening verdict and the closing notes."""

from typing import Final

from lantern.narration.headings import times
from lantern.narration.operators import hybrid, joins
from lantern.narration.telling import Telling
from lantern.plan.operators import JOINS, operator_of
from lantern.plan.tree import Plan, Trigger
from lantern.quantities import digits, duration, in_words, share
from lantern.report import Step

# A step is named in the verdict when it took most of a run that was long enough to time.
_DOMINANT_SHARE: Final = 0.6
_NOTICEABLE_MILLISECONDS: Final = 1
_MOST_TRIGGERS: Final = 6


def summary(telling: Telling, steps: list[Step]) -> str:
    plan, phrases = telling.plan, telling.phrases
    cut_off = phrases["summary.cut_off"] if plan.cut_off else ""
    if plan.showplan and plan.root.node_type == "Statement":
        return phrases["summary.no_plan"] + cut_off
    if not plan.analyzed:
        estimated = telling.options.costs and plan.root.plan_rows is not None
        if plan.runs:
            return phrases["summary.logged" if estimated else "summary.logged_bare"] + cut_off
        return phrases["summary.planned" if estimated else "summary.planned_bare"] + cut_off
    text = _result(telling)
    total = plan.execution_time
    if total is not None and telling.options.timing:
        text += phrases.say("summary.time", time=in_words(duration(total)))
        if plan.planning_time is not None:
            text += phrases.say("summary.planning", time=in_words(duration(plan.planning_time)))
    return text + phrases["end.bare"] + _where_time_went(telling, steps) + cut_off


def notes(telling: Telling) -> tuple[str, ...]:
    plan, phrases = telling.plan, telling.phrases
    if not plan.analyzed:
        if plan.source != "pg":
            return ()
        if plan.runs:
            return (phrases["note.log_analyze"],)
        writes = any(node.operation and node.node_type == "ModifyTable" for node in plan.nodes)
        writes = writes or _creates(plan)
        return (phrases["note.analyze_writes" if writes else "note.analyze"],)
    told = [" ".join(_triggers(telling))] if plan.triggers else []
    compiling = plan.jit.timing.get("Total") if plan.jit and telling.options.timing else None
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


def _result(telling: Telling) -> str:
    root, phrases = telling.plan.root, telling.phrases
    if (statement := telling.plan.showplan) and statement.kind != "SELECT":
        return phrases["summary.ran"]
    if root.node_type != "ModifyTable" and root.rows is not None:
        rows = phrases.count("count.row", root.rows)
        if root.facts is not None and root.facts.creates:
            return phrases.say("summary.created", rows=rows, table=root.facts.creates)
        if _creates(telling.plan):
            return phrases["summary.ran"]
        return phrases.say("summary.returned", rows=rows) if root.rows else phrases["summary.empty"]
    if root.facts is None or root.facts.written is None:
        return phrases["summary.ran"]
    rows = phrases.count("count.row", root.facts.written)
    key = "summary.Merge" if root.conflict_resolution == "UPDATE" else f"summary.{root.operation}"
    return phrases.say(key, rows=rows, table=telling.names.relation(root))


def _where_time_went(telling: Telling, steps: list[Step]) -> str:
    plan, say = telling.plan, telling.phrases.say
    total = plan.execution_time
    if total is None or total < _NOTICEABLE_MILLISECONDS or steps[0].time is None:
        return ""
    hottest = max(steps, key=lambda step: step.time or 0.0)
    in_triggers = sum(trigger.time or 0.0 for trigger in plan.triggers)
    if total >= in_triggers >= _DOMINANT_SHARE * total:
        return say("summary.triggers", share=_share(in_triggers, total))
    if (plan.other_time or 0.0) >= _DOMINANT_SHARE * total:
        return say("summary.outside", share=_share(plan.other_time or 0.0, total))
    if len(steps) == 1 or (hottest.time or 0.0) < _DOMINANT_SHARE * total:
        return ""
    part = _share(hottest.time or 0.0, total)
    return say("summary.hottest", share=part, number=hottest.number, gist=_gist(hottest, telling))


def _share(part: float, total: float) -> str:
    return in_words(share(part, total)).capitalize()


def _gist(step: Step, telling: Telling) -> str:
    say, act = telling.phrases.say, telling.layout.acts[step.number - 1]
    node = act.node
    if node.node_type == "ModifyTable" or (node.showplan and node.operation):
        return say("summary.writing", table=telling.names.relation(node))
    if node.relation_name and node.members:
        read = sum(1 for member in node.members if member.actual_loops)
        key = "summary.partitions" if node.facts else "summary.tables"
        return say(key, count=f"{read:,}", table=telling.names.short(node))
    if node.relation_name:
        loops = node.actual_loops or 0.0
        repeated = (act.loop or act.block.repeated) and loops > 1
        key = "summary.rereading" if repeated else "summary.reading"
        if repeated and node.node_type != "Seq Scan":
            key = "summary.searching"
        return say(key, table=telling.names.relation(node), count=digits(loops))
    if node.node_type in JOINS:
        return say("summary.operator", operator=joins.title(node, telling))
    if node.node_type in ("Result", "ProjectSet"):
        return telling.phrases["summary.computing"]
    busiest = max(step.nodes, key=lambda member: member.own_time or 0.0)
    if calls := hybrid.extractions(busiest):
        return say("summary.operator", operator=telling.phrases[hybrid.title_key(calls)])
    return say("summary.operator", operator=telling.wording.title(operator_of(busiest)))


def _triggers(telling: Telling) -> list[str]:
    triggers = list(telling.plan.triggers)
    if len(triggers) <= _MOST_TRIGGERS:
        return [_trigger(trigger, telling) for trigger in triggers]
    triggers.sort(key=lambda trigger: -(trigger.time or 0.0))
    shown = [_trigger(trigger, telling) for trigger in triggers[: _MOST_TRIGGERS - 1]]
    return [*shown, telling.phrases.say("note.more_triggers", count=len(triggers) - len(shown))]


def _trigger(trigger: Trigger, telling: Telling) -> str:
    say, quote = telling.phrases.say, telling.names.quote
    timed = trigger.time is not None and telling.options.timing
    return say(
        "note.constraint" if trigger.constraint_name else "note.trigger",
        name=quote(trigger.constraint_name or trigger.trigger_name or ""),
        table=say("note.table", name=quote(trigger.relation)) if trigger.relation else "",
        runs=times(trigger.calls, telling.phrases),
        time=say("note.time", time=in_words(duration(trigger.time or 0.0))) if timed else "",
    )
