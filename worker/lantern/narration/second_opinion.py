"""The sentence that sets a learned row count beside the planner's."""

from collections.abc import Callable
from pathlib import Path

from lantern.models.rows.opinions import Opinion, counted_node
from lantern.narration.telling import Telling
from lantern.phrasebook import load_phrases
from lantern.plan.tree import Plan
from lantern.report import Report

PHRASES = load_phrases(Path(__file__).with_name("phrases") / "second_opinion.yaml")


def add_second_opinions(
    report: Report, telling: Telling, opinions: Callable[[Plan], list[Opinion]]
) -> None:
    """A plan that was run has the true counts, and one without costs has none to doubt."""
    if telling.plan.analyzed or not telling.options.costs:
        return
    telling.opinions = opinions(telling.plan)
    if telling.opinions:
        planned = telling.phrases["summary.planned"]
        report.summary = report.summary.replace(planned, PHRASES["summary"])
    for opinion in telling.opinions:
        counted = counted_node(opinion.scans)
        step = next(step for step in report.steps if counted in step.nodes)
        # The table is named, because a step's own count may be of a join or a few partitions.
        table = telling.names.quote(opinion.table[1])
        step.text += PHRASES.say("sentence", table=table, contrast=contrast(opinion))


def contrast(opinion: Opinion) -> str:
    counted = counted_node(opinion.scans)
    return PHRASES.say(
        "contrast_shared" if counted.shared and counted.processes > 1 else "contrast",
        expected=PHRASES.count("row", opinion.expected),
        learned=_roughly(opinion.rows),
    )


def _roughly(rows: float) -> str:
    """Two digits are as many as a model can vouch for."""
    if rows < 10:
        return PHRASES["hardly_any"]
    return PHRASES.say("about", count=f"{float(f'{rows:.2g}'):,.0f}")
