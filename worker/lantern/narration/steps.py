"""Words each act as a step: auxiliaries first, then the critical operator, its label and count."""

from lantern.abandonment import stop_if_abandoned
from lantern.narration.acts import Act
from lantern.narration.counts import amount, counted_node
from lantern.narration.headings import heading
from lantern.narration.neural.listener import Speaker
from lantern.narration.operators import TELLERS, flow, joins
from lantern.narration.remarks import remarks
from lantern.narration.sentence import Sentence, spell
from lantern.narration.sqlserver import tellers as sqlserver
from lantern.narration.telling import Telling, nodes_of
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node
from lantern.report import Step


def tell(act: Act, telling: Telling, speaker: Speaker | None) -> Step:
    stop_if_abandoned()
    headings = tuple([heading(block, act, telling) for block in act.opens]) if act.opens else ()
    sentence = compose(act, telling)
    nodes = nodes_of(act)
    text = "" if speaker else spell(sentence.clauses)
    step = Step(act.number, text, nodes, depth=act.block.depth, headings=headings)
    if speaker:
        speaker.say(sentence, step)
    elif telling.wording.classic:
        step.wording = "classic"
    if sentence.outcome is None:
        counted = counted_node(act)
        step.rows = (
            counted.plan_rows if counted.rows is None and telling.options.costs else counted.rows
        )
    if telling.plan.other_time is not None and telling.options.timing:
        step.time = sum([node.own_time or 0.0 for node in nodes])
    step.text += remarks(sentence, nodes, step.time)
    return step


def compose(act: Act, telling: Telling) -> Sentence:
    s = Sentence(act, telling)
    telling.names.enter(act)
    if (act.loop or act.node).members and not (act.loop or act.node).relation_name:
        s.add("glue.by_partition" if act.node.facts else "glue.by_table")
    if act.loop is not None:
        joins.open_loop(act.loop, s)
    for auxiliary in act.auxiliaries:
        start = len(s.clauses)
        _tell_node(auxiliary, s)
        s.add(_glue(s, start, last=auxiliary is act.auxiliaries[-1]))
    _tell_node(act.node, s)
    if telling.wording.retitled(operator_of(act.node)) and not s.title:
        s.name_operator(act.node)
    if act.loop is not None:
        joins.close_loop(act.loop, s)
    _label(s)
    s.clauses += s.closing
    _end(s)
    return s


def _tell_node(node: Node, s: Sentence) -> None:
    # Columns need no table's name while the rows still come from a single table.
    whole_step = len(s.act.node.inputs) == 1 and not s.telling.wording.classic
    scan = s.telling.sole_scan(node) if whole_step else None
    s.names.scanned = s.names.quote(scan.alias or "") if scan else ""
    if node.showplan:
        sqlserver.tell(node, s)
        return
    tellers = TELLERS.get(s.telling.plan.source, {})
    tellers.get(operator_of(node), flow.any_operator)(node, s)


def _glue(s: Sentence, start: int, last: bool) -> str:
    if not last:
        return "glue.comma"
    if s.telling.wording.classic:
        return "glue.and"
    facts = s.act.node.facts
    if s.ours and facts is not None and facts.limit and facts.offset and not facts.with_ties:
        return "glue.comma"  # "Skip and keep" brings its own "and".
    # A comma keeps the "and" apart from one that is inside the clause before it.
    if len(s.act.auxiliaries) > 1:
        return "glue.comma_and"
    for _, template, slots in s.clauses[start:]:
        for text in (template, *slots.values()):
            if "," in text or " and " in text:
                return "glue.comma_and"
    return "glue.and"


def _label(s: Sentence) -> None:
    wording = s.telling.wording
    named = s.title and (not wording.classic or wording.retitled(operator_of(s.act.node)))
    parts = [s.title, *s.details] if named else s.details
    if parts:
        s.add("glue.label", label=", ".join(parts))


def _end(s: Sentence) -> None:
    act, telling = s.act, s.telling
    final = telling.layout.source[telling.plan.root] is act and not act.block.depth
    if telling.wording.classic:
        identifier = telling.identifiers[act]
        if final:
            s.add("end.final")
        elif identifier != telling.names.short(act.node):
            s.add("end.intermediate", name=identifier)
    told = amount(act, telling) if s.outcome is None else s.outcome
    if not told:
        s.add("end.bare")
    else:
        concludes = final and not telling.plan.analyzed and act is telling.layout.acts[-1]
        s.add("end.result" if concludes else "end.count", amount=told)
