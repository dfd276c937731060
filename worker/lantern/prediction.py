"""A plan's predicted run time, and the words for it. With no model, nothing more is loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from lantern.errors import LanternError
from lantern.models.shelf import Shelf
from lantern.models.times import PLAN_KIND
from lantern.models.times.outcomes import Outcome, Prediction, Unfamiliar
from lantern.phrasebook import load_phrases
from lantern.plan.tree import Plan
from lantern.report import Report

if TYPE_CHECKING:
    from lantern.models.times.plan_model import PlanModel

PHRASES = load_phrases(Path(__file__).with_name("prediction.yaml"))

_INSTANT = 0.1
_UNITS = ((7_200_000, 3_600_000, "h"), (120_000, 60_000, "min"), (995, 1000, "s"), (0, 1, "ms"))


def plan_model(shelf: Shelf) -> "PlanModel | None":
    if PLAN_KIND not in shelf.kinds:
        return None
    from lantern.models.times.plan_model import PlanModel

    return shelf.default(PLAN_KIND, PlanModel)


def predict(plan: Plan, shelf: Shelf) -> Outcome | None:
    """None if there is no model. One that fails costs a warning, and never the narration."""
    try:
        model = plan_model(shelf)
        return model.predict(plan) if model else None
    except LanternError as error:
        warn(shelf, error)
        return None


def warn(shelf: Shelf, error: LanternError) -> None:
    shelf.warn(f"could not predict the run time: {error.message}")


def foretell(report: Report, outcome: Outcome | None) -> None:
    """Once a statement has run, the prose keeps to what happened."""
    if isinstance(outcome, Prediction):
        report.predicted_time = outcome.time
    if outcome is not None and not report.plan.analyzed:
        report.summary += " " + _sentence(outcome)


def compare(rival: Outcome | None, chosen: Outcome | None) -> list[str]:
    """The sentence, if any, on a plan that the planner did not choose."""
    if not isinstance(rival, Prediction):
        return [PHRASES["alternative.unfamiliar"]] if isinstance(chosen, Prediction) else []
    if not isinstance(chosen, Prediction) or chosen.high is None:
        return [PHRASES.say("alternative.alone", likely=likely(rival))]
    return [PHRASES.say("alternative.both", likely=likely(rival), chosen=roughly(chosen.time))]


def likely(prediction: Prediction) -> str:
    time, low, high = prediction.time, prediction.low, prediction.high
    if high is None:
        return PHRASES.say("likely.beyond", low=roughly(low))
    if high < _INSTANT:
        return PHRASES["likely.instant"]
    size, unit = _unit(time)
    ends = {"low": _rounded(low / size), "high": f"{_rounded(high / size)} {unit}"}
    return PHRASES.say("likely.between", time=roughly(time), **ends)


def roughly(milliseconds: float) -> str:
    size, unit = _unit(milliseconds)
    return f"{_rounded(milliseconds / size)} {unit}"


def _sentence(outcome: Outcome) -> str:
    if isinstance(outcome, Unfamiliar):
        reason = PHRASES.say(f"reason.{outcome.reason}", name=outcome.name)
        return PHRASES.say("summary.unfamiliar", reason=reason)
    return PHRASES.say("summary.predicted", likely=likely(outcome))


def _unit(milliseconds: float) -> tuple[int, str]:
    return next((size, unit) for least, size, unit in _UNITS if milliseconds >= least)


def _rounded(number: float) -> str:
    """Two digits are all that a prediction is good for, and one below 1."""
    return f"{float(f'{number:.{1 if number < 0.95 else 2}g}'):,.12g}"
