"""Tries each rule on each part of a statement, and keeps the planner's favourite."""

from collections.abc import Callable, Iterator
from math import inf

from lantern.advice.confirming import CHEAPER, uses_well
from lantern.advice.context import CheckContext
from lantern.advice.finding import Confirmation, Finding, Fix, Rewrite
from lantern.advice.proportion import lost_bet
from lantern.advice.rewrites import filters, first_rows, joins
from lantern.advice.rewrites.statement import Proposal, Query, Select, query_of
from lantern.database.planner import Planned
from lantern.errors import stop_if_cancelled
from lantern.plan.counters import handled

RULES: tuple[Callable[[Select], Iterator[Proposal]], ...] = (
    filters.keyset_bound,
    filters.split_or,
    filters.count_to_exists,
    filters.not_in_to_not_exists,
    filters.array_to_subquery,
    filters.rows_to_values,
    joins.aggregates_to_subqueries,
    joins.join_to_exists,
    joins.distinct_over_subquery,
    joins.subquery_to_lateral,
    joins.pass_keys_in,
    first_rows.count_apart,
    first_rows.first_of_each_group,
    first_rows.hide_order,
)
_MOST_SELECTS = 50
_MOST_COST_A_ROW = 0.5  # A plan that costs more than this for each row of the old one is no gain.


def proposals(query: Query) -> Iterator[Proposal]:
    yield from joins.inline_ctes(query)
    for select in query.selects[:_MOST_SELECTS]:
        stop_if_cancelled()
        yield from (it for rule in RULES for it in rule(select))


def best_rewrite(ctx: CheckContext) -> Finding | None:
    """Without its node, its impact and what was seen."""
    query = query_of(ctx)
    found = [it for each in proposals(query) if (it := _tried(each, query, ctx))] if query else []
    return min(found, key=_rank, default=None)


def _rank(finding: Finding) -> tuple[int, bool, float]:
    assert finding.tested
    return len(finding.fixes), not finding.tested.by_cost, finding.tested.after


def _tried(proposal: Proposal, query: Query, ctx: CheckContext) -> Finding | None:
    rewrite, before = Rewrite(query.edited(proposal.edits), proposal.reason), ctx.planner.baseline()
    choices: list[list[Fix]] = [[rewrite]]
    if proposal.index:
        choices.append([proposal.index, rewrite])
    for fixes in choices if before else ():
        after = ctx.planner.plan(fixes)
        if (
            not before
            or not isinstance(after, Planned)
            or after.columns != before.columns
            or not uses_well(after, fixes)
        ):
            continue
        if proposal.is_sound and not proposal.is_sound(after):
            continue
        by_cost = after.cost * proposal.scale < min(CHEAPER * before.cost, _ceiling(ctx))
        if proposal.is_cured(after) if proposal.is_cured else by_cost or _ends_bet(after, ctx):
            tested = Confirmation(before.cost, after.cost, after.sizes, by_cost)
            return Finding(proposal.code, None, 0, [proposal.cause], [], fixes, tested=tested)
    return None


def _ceiling(ctx: CheckContext) -> float:
    """The old plan's cost may have been a gross overestimate."""
    return _MOST_COST_A_ROW * sum(map(handled, ctx.plan.nodes)) if ctx.plan.analyzed else inf


def _ends_bet(after: Planned, ctx: CheckContext) -> bool:
    """A plan that was to stop early has a low cost, whatever it then did."""
    bet = lost_bet(ctx)
    if bet is None or after.cost > CHEAPER * bet[1]:
        return False
    walks = [it for it in after.plan.nodes if it.index_name == bet[0].index_name]
    return all(it.index_cond and it.index_cond != bet[0].index_cond for it in walks)
