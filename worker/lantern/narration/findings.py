"""Puts findings and their fixes into words."""

from lantern.advice.finding import (
    COLUMN,
    Count,
    CreateIndex,
    Diagnosis,
    Finding,
    Message,
    NestedRun,
    NewConditions,
    Rewrite,
    Within,
)
from lantern.english.quantities import cost, duration, in_words, rough_size, share, size
from lantern.narration.context import NarrationContext
from lantern.narration.learned import contrast
from lantern.narration.steps import tell_steps
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node
from lantern.report import LearnedEstimate, ReportedFinding


def word_findings(diagnosis: Diagnosis, ctx: NarrationContext) -> tuple[ReportedFinding, ...]:
    hungry = next((it for it in diagnosis.findings if it.work_mem and it.fixes), None)
    return tuple(_worded(it, it is hungry, diagnosis.total, ctx) for it in diagnosis.findings)


def _worded(
    finding: Finding, prices_memory: bool, total: float, ctx: NarrationContext
) -> ReportedFinding:
    advice, rewritten, tested = list(finding.advice), "", _tested(finding, ctx)
    if prices_memory:  # One SET serves all the findings, so its price is told once.
        advice.append(Message("memory.price"))
    rewrite = next((it for it in finding.fixes if isinstance(it, Rewrite | NewConditions)), None)
    if isinstance(rewrite, NewConditions):
        form = "rewrite.alone" if rewrite.is_whole else "rewrite.among_others"
        conditions = " AND ".join(rewrite.conditions).replace(COLUMN, rewrite.column)
        rewritten = ctx.phrases.say(form, condition=conditions)
    elif rewrite:
        rewritten = rewrite.statement
    advice += [rewrite.reason] if rewrite else tested
    return ReportedFinding(
        finding.code,
        " ".join([_said(it, ctx) for it in finding.evidence]),
        " ".join([_said(it, ctx) for it in advice]),
        finding.statements(),
        finding.table if isinstance(finding.table, str) else None,
        ctx.number_of(finding.node) if finding.node else None,
        rewritten,
        min(1.0, finding.impact / total) if total else 1.0,
        isinstance(rewrite, Rewrite),
        " ".join([_said(it, ctx) for it in tested]) if rewrite else "",
        (finding.tested.before, finding.tested.after) if finding.tested else None,
    )


def _tested(finding: Finding, ctx: NarrationContext) -> list[Message]:
    """How far the fixes were tested, and what an index would cost its table."""
    indexes = [it for it in finding.fixes if isinstance(it, CreateIndex)]
    tested, told = finding.tested, []
    if tested:
        outcome = Message("tested.step_gone")
        if tested.by_cost and ctx.options.costs:
            outcome = Message("tested.costs", before=cost(tested.before), after=cost(tested.after))
        elif tested.by_cost:
            outcome = Message("tested.cheaper")
        kind = "indexes" if len(indexes) > 1 else "index" if indexes else "other"
        told.append(Message(f"tested.{kind}", outcome=outcome))
    if indexes:
        table = indexes[0].subject
        told += [Message("index.look_first")] * indexes[0].may_exist
        if tested and tested.sizes and ctx.options.costs:
            told.append(Message("index.size", size=rough_size(sum(tested.sizes)), table=table))
        else:
            told.append(Message("index.price", table=table))
        told += [Message("index.blocks_writes", table=table)] * indexes[0].partitioned
        told += [Message("index.untested")] * (not tested)
    return told


def word_remark(diagnosis: Diagnosis, ctx: NarrationContext) -> str:
    return _said(diagnosis.remark, ctx) if diagnosis.remark else ""


def word_nested(run: NestedRun, ctx: NarrationContext) -> str:
    """For the end of the step that called it, or else for a note."""
    say = ctx.phrases.say
    opening = Message("function.here" if run.caller else "function.inside", **run.facts)
    opening.facts["place"] = run.place
    steps = tell_steps(ctx.within(run.plan), (), lambda sentences: ())
    told = [say("function.step", number=it.number, text=it.text) for it in steps]
    return f"{_said(opening, ctx)} {say('function.plan', steps=' '.join(told))}"


def _said(message: Message, ctx: NarrationContext) -> str:
    facts = {name: _fact(name, value, ctx) for name, value in message.facts.items()}
    text = ctx.phrases[message.phrase] % facts
    return text[0].upper() + text[1:] if message.phrase == "excess.sentence" else text


def _fact(name: str, value: object, ctx: NarrationContext) -> str:
    phrases = ctx.phrases
    if isinstance(value, Node):
        return _node(name, value, ctx)
    if isinstance(value, Message):
        return _said(value, ctx)
    if isinstance(value, Within):
        inner = ctx.within(value.plan)
        return " ".join([_said(it, inner) for it in value.messages])
    if isinstance(value, Count):
        told = phrases.count(value.unit, value.number)
        return phrases.say("count.about", amount=told) if value.rounded else told
    if isinstance(value, LearnedEstimate):
        return contrast(value)
    if isinstance(value, (list, tuple)):
        joiner = "list.or" if name == "any_key" else "list.and"
        most = 5 if name == "expressions" else 12
        return phrases.series([_fact(name, it, ctx) for it in value], most, joiner)
    if isinstance(value, (int, float)):
        return _number(name, value)
    return ctx.names.quote(str(value)) if name in ("name", "index", "table") else str(value)


def _node(name: str, node: Node, ctx: NarrationContext) -> str:
    say, names = ctx.phrases.say, ctx.names
    if name == "table" and node.members and not (node.facts and node.facts.parent):
        return say("finding.alike_tables", first=names.relation(node))
    if name == "table":
        return names.quote(named_table(node)[1])
    if name == "relation":
        return names.relation(node)
    if name in ("outer", "inner"):
        step = say("input.step", number=ctx.number_of(node))
        return names.short(node) if node.relation_name else step
    return str(ctx.number_of(node))


def _number(name: str, number: float) -> str:
    if name == "time":
        return in_words(duration(number))
    if name == "share":
        return in_words(share(number, 1))
    return size(number) if name == "size" else f"{number:,.0f}"
