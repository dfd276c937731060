"""The line that opens a loop, a subquery, a recursion or parallel work."""

from lantern.english.catalogue import Phrasebook
from lantern.english.quantities import digits
from lantern.narration.acts import Act, Block, is_stored_once
from lantern.narration.context import NarrationContext
from lantern.narration.sentence import is_one_row
from lantern.plan.operators import operator_of
from lantern.plan.partitions import total_loops
from lantern.plan.subplans import MENTION
from lantern.plan.tree import Node
from lantern.report import Heading


def heading(block: Block, first: Act, ctx: NarrationContext) -> Heading:
    if block.kind == "loop":
        text = _loop(block.node, first, ctx)
    elif block.kind == "recursion":
        text = _recursion(block.node, ctx.phrases)
    elif block.kind == "gate":
        ctx.names.enter(first)
        test = ctx.conditions.english(block.node.one_time_filter or "")
        text = ctx.phrases.say("heading.gate", cond=test)
    elif block.kind == "parallel":
        text = _parallel(block.node, ctx.phrases)
    else:
        text = _subquery(block, ctx)
    return Heading(ctx.phrases.say("heading.line", text=text), block.depth - 1)


def _loop(join: Node, first: Act, ctx: NarrationContext) -> str:
    say, outer = ctx.phrases.say, join.inputs[0]
    ctx.operators_told[operator_of(join)] = join.node_type
    near = not ctx.wording.classic and ctx.follows(first, outer)
    runs = total_loops(join.inputs[1])
    if is_one_row(outer):
        key = "input.that" if near else "input.only"
    elif runs > 1 and runs == outer.rows:
        key = "input.those_counted" if near else "input.each_counted"
    else:
        key = "input.each_of_those" if near else "input.each"
    step = ctx.step(outer)
    if ctx.is_joined(outer):
        step = ctx.joined_steps(outer)
        key = "input.each_joined_counted" if key == "input.each_counted" else "input.each_joined"
    each = say(key, step=step, count=digits(runs))
    return say("heading.loop", each=each, name=ctx.engine.join_title(join, ctx))


def _recursion(union: Node, phrases: Phrasebook) -> str:
    rounds = union.inputs[1].actual_loops
    runs = f" ({phrases.count('heading.round', rounds)})" if rounds else ""
    key = "heading.recursion_early" if union.stops_early else "heading.recursion"
    return phrases.say(key, runs=runs)


def _parallel(gather: Node, phrases: Phrasebook) -> str:
    planned, launched = gather.workers_planned or 0, gather.workers_launched
    workers = phrases.count("heading.worker", planned)
    if gather.actual_loops == 0:
        return phrases["heading.parallel_never"]
    if launched == 0:
        return phrases["heading.alone"]
    if gather.single_copy:
        return phrases["heading.single"]
    if launched is None:
        return phrases.say("heading.parallel_planned", workers=workers)
    if launched < planned:
        workers = phrases.say("heading.fewer", count=launched, workers=workers)
    processes = gather.inputs[0].processes
    key = "heading.parallel" if processes > launched else "heading.workers_only"
    return phrases.say(key, count=processes, workers=workers)


def _subquery(block: Block, ctx: NarrationContext) -> str:
    say, plan = ctx.phrases.say, block.node
    loops = plan.actual_loops
    if block.kind == "correlated":
        key = "heading.unused" if loops == 0 else _purpose(plan, ctx)
        if key == "heading.correlated" and is_stored_once(plan):
            key = "heading.stored"
        runs = f" ({times(loops, ctx.phrases)})" if loops else ""
        return say(key, step=_user(plan, ctx), runs=runs, column=_column(plan, ctx))
    if loops == 0:
        key = "heading.cte_unused" if block.kind == "cte" else "heading.unused"
    else:
        key = f"heading.{block.kind}" + ("" if _runs_once(block) else "_again")
    if plan.node_type == "ModifyTable" and loops != 0:
        key = "heading.writing_cte" if plan.users else "heading.writing_cte_unread"
    if block.kind == "cte":
        return say(key, name=ctx.names.quote((plan.subplan_name or "")[4:]))
    user = _user(plan, ctx)
    if plan.facts is not None and plan.facts.subquery is not None:
        if plan.facts.subquery.column:
            is_for_column = not any(_is_tested(plan, it) for it in plan.users)
        else:
            is_for_column = _purpose(plan, ctx) != "heading.correlated"
        if is_for_column:
            user = say("heading.for_column", column=_column(plan, ctx), step=user)
    return say(key, step=user)


def _is_tested(init_plan: Node, user: Node) -> bool:
    mentions = MENTION.findall(" ".join(user.conditions()))
    return not set(mentions).isdisjoint(MENTION.findall(init_plan.subplan_name or ""))


def _purpose(subplan: Node, ctx: NarrationContext) -> str:
    """A subquery in a condition is explained there. One in the select list is explained here."""
    if subplan.facts is None or ctx.layout.is_in_condition(subplan):
        return "heading.correlated"
    owner = subplan.parent or subplan
    if not any(f"{subplan.subplan_name})" in output for output in owner.output):
        return "heading.correlated"  # As for a CHECK OPTION, which EXPLAIN does not print.
    link = subplan.facts.subquery.link if subplan.facts.subquery else ""
    return f"heading.column_{link}" if link in ("exists", "array") else "heading.column"


def _column(subplan: Node, ctx: NarrationContext) -> str:
    use = subplan.facts.subquery if subplan.facts else None
    if use is None or use.column is None:
        return ctx.phrases["heading.any_column"]
    return ctx.phrases.say("heading.named_column", name=ctx.names.quote(use.column))


def times(count: float, phrases: Phrasebook) -> str:
    return phrases.count("heading.time", count)


def _runs_once(block: Block) -> bool:
    plan = block.node
    if plan.actual_loops is not None:
        return plan.actual_loops == 1
    return block.repeated is None and plan.processes == 1


def _user(subplan: Node, ctx: NarrationContext) -> str:
    return ctx.phrases.say("input.step", number=first_user(subplan, ctx))


def first_user(subplan: Node, ctx: NarrationContext) -> int:
    """The step that uses a subplan. An InitPlan hangs from the top of its query, far from it."""
    return min([ctx.number_of(it) for it in subplan.users or (subplan.parent or subplan,)])
