"""Puts findings and their fixes into words."""

from lantern.advice.finding import Count, CreateIndex, Diagnosis, Finding, Message, Rewrite
from lantern.english.quantities import duration, in_words, share, size
from lantern.narration.context import NarrationContext
from lantern.narration.learned import contrast
from lantern.plan.partitions import named_table
from lantern.plan.tree import Node
from lantern.report import LearnedEstimate, ReportedFinding


def word_findings(diagnosis: Diagnosis, ctx: NarrationContext) -> tuple[ReportedFinding, ...]:
    hungry = next((it for it in diagnosis.findings if it.work_mem and it.fixes), None)
    return tuple(_worded(it, it is hungry, diagnosis.total, ctx) for it in diagnosis.findings)


def _worded(
    finding: Finding, prices_memory: bool, total: float, ctx: NarrationContext
) -> ReportedFinding:
    advice, rewritten = list(finding.advice), ""
    if prices_memory:  # One SET serves all the findings, so its price is told once.
        advice.append(Message("memory.price"))
    if index := next((it for it in finding.fixes if isinstance(it, CreateIndex)), None):
        advice += [Message("index.look_first")] * index.may_exist
        price = "index.price_partitioned" if index.partitioned else "index.price"
        advice.append(Message(price, table=index.subject))
    if rewrite := next((it for it in finding.fixes if isinstance(it, Rewrite)), None):
        advice.append(rewrite.reason)
        form = "rewrite.alone" if rewrite.is_whole else "rewrite.among_others"
        rewritten = ctx.phrases.say(form, condition=" AND ".join(rewrite.conditions))
    return ReportedFinding(
        finding.code,
        " ".join([_said(it, ctx) for it in finding.evidence]),
        " ".join([_said(it, ctx) for it in advice]),
        finding.statements(),
        finding.table if isinstance(finding.table, str) else None,
        ctx.number_of(finding.node) if finding.node else None,
        rewritten,
        min(1.0, finding.impact / total) if total else 1.0,
    )


def _said(message: Message, ctx: NarrationContext) -> str:
    facts = {name: _fact(name, value, ctx) for name, value in message.facts.items()}
    return ctx.phrases[message.phrase] % facts


def _fact(name: str, value: object, ctx: NarrationContext) -> str:
    phrases = ctx.phrases
    if isinstance(value, Node):
        return _node(name, value, ctx)
    if isinstance(value, Message):
        return _said(value, ctx)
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
