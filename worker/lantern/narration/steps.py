"""Words each act as a step: auxiliaries first, then the critical operator, its label and count."""

from collections.abc import Callable, Sequence

from lantern.errors import stop_if_cancelled
from lantern.narration import joins
from lantern.narration.acts import Act, nodes_of
from lantern.narration.context import NarrationContext
from lantern.narration.counts import amount, counted_node
from lantern.narration.headings import heading
from lantern.narration.learned import second_opinion
from lantern.narration.remarks import remarks
from lantern.narration.sentence import Sentence, spell
from lantern.narration.values import given, names_introduced
from lantern.plan.operators import BITMAP_SEARCHES, operator_of
from lantern.plan.tree import Node
from lantern.report import Heading, LearnedEstimate, Step

# Gives another wording for each sentence, or None to leave it as the rules word it; or none at all.
Paraphraser = Callable[[list[Sentence]], Sequence[str | None]]


def tell_steps(
    ctx: NarrationContext, learned: Sequence[LearnedEstimate], paraphrase: Paraphraser
) -> list[Step]:
    acts, sentences, steps, endings = ctx.layout.acts, [], [], []
    for act in acts:
        stop_if_cancelled()
        headings = tuple([heading(it, act, ctx) for it in act.opens]) if act.opens else ()
        sentences.append(sentence := compose(act, ctx))
        steps.append(step := _measured(act, sentence, headings))
        endings.append(given(sentence) + remarks(sentence, step.nodes, step.time))
    for estimate in learned:
        endings[ctx.number_of(estimate.node) - 1] += second_opinion(estimate, ctx)
    # Backwards, since what a name stands for may use the names of earlier steps.
    for place in range(len(acts) - 1, -1, -1):
        endings[place] += names_introduced(sentences[place])
    others = paraphrase(sentences)
    for place, step in enumerate(steps):
        other = others[place] if others else None
        step.text = (other or spell(sentences[place].clauses)) + endings[place]
        step.wording = "neural" if other else "classic" if ctx.wording.classic else "rule"
    return steps


def _measured(act: Act, sentence: Sentence, headings: tuple[Heading, ...]) -> Step:
    ctx, nodes = sentence.ctx, nodes_of(act)
    step = Step(act.number, "", nodes, depth=act.block.depth, headings=headings)
    if act.opens:
        step.headed = tuple([it for it in act.silent if it.join_type])
    if sentence.outcome is None:
        counted = counted_node(act)
        estimated = counted.rows is None and ctx.options.costs
        step.rows = counted.plan_rows if estimated else counted.rows
    if ctx.plan.other_time is not None and ctx.options.timing:
        step.time = sum([node.own_time or 0.0 for node in nodes])
    return step


def compose(act: Act, ctx: NarrationContext) -> Sentence:
    s = Sentence(act, ctx)
    ctx.names.enter(act)
    if (act.loop or act.node).members and not (act.loop or act.node).relation_name:
        s.add("glue.by_partition" if act.node.facts else "glue.by_table")
    if act.loop is not None:
        joins.open_loop(act.loop, s)
    for auxiliary in act.auxiliaries:
        start = len(s.clauses)
        _tell_node(auxiliary, s)
        s.add(_glue(s, start, last=auxiliary is act.auxiliaries[-1]))
    _tell_node(act.node, s)
    if ctx.wording.retitled(operator_of(act.node)) and not s.title:
        s.name_operator(act.node)
    if act.loop is not None:
        joins.close_loop(act.loop, s)
    _label(s)
    s.clauses += s.closing
    _end(s)
    return s


def _tell_node(node: Node, s: Sentence) -> None:
    engine = s.ctx.engine
    s.names.focus(_subject(node, s))
    engine.handlers.get(operator_of(node), engine.any_operator)(node, s)


def _subject(node: Node, s: Sentence) -> Node | None:
    """The one table that the node's clause is about, if there is just one."""
    while node.node_type in BITMAP_SEARCHES and node.parent is not None:
        node = node.parent
    if node.alias:  # ON CONFLICT compares the table's columns with excluded's.
        return None if node.node_type == "ModifyTable" else node
    whole_step = len(s.act.node.inputs) == 1 and not s.ctx.wording.classic
    return s.ctx.sole_scan(node) if whole_step else None


def _glue(s: Sentence, start: int, last: bool) -> str:
    if not last:
        return "glue.comma"
    if s.ctx.wording.classic:
        return "glue.and"
    facts = s.act.node.facts
    if (
        s.builtin_wording
        and facts is not None
        and facts.limit
        and facts.offset
        and not facts.with_ties
    ):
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
    wording = s.ctx.wording
    named = s.title and (not wording.classic or wording.retitled(operator_of(s.act.node)))
    parts = [s.title, *s.details] if named else s.details
    if parts:
        s.add("glue.label", label=", ".join(parts))


def _end(s: Sentence) -> None:
    act, ctx = s.act, s.ctx
    final = ctx.layout.source[ctx.plan.root] is act and not act.block.depth
    if ctx.wording.classic:
        identifier = ctx.identifiers[act]
        if final:
            s.add("end.final")
        elif identifier != ctx.names.short(act.node):
            s.add("end.intermediate", name=identifier)
    told = amount(act, ctx) if s.outcome is None else s.outcome
    if not told:
        s.add("end.bare")
    else:
        concludes = final and not ctx.plan.analyzed and act is ctx.layout.acts[-1]
        s.add("end.result" if concludes else "end.count", amount=told)
