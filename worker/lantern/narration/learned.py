"""The words for what learned models add: a run time, and a second opinion on a row count."""

from lantern.english.catalogue import PHRASES
from lantern.narration.context import NarrationContext
from lantern.report import LearnedEstimate, Outcome, Prediction, Unfamiliar

_INSTANT = 0.1
_UNITS = ((7_200_000, 3_600_000, "h"), (120_000, 60_000, "min"), (995, 1000, "s"), (0, 1, "ms"))


def rival_prediction(rival: Outcome | None, chosen: Outcome | None) -> list[str]:
    """The sentence, if any, on a plan that the planner did not choose."""
    if not isinstance(rival, Prediction):
        return (
            [PHRASES["prediction.alternative.unfamiliar"]] if isinstance(chosen, Prediction) else []
        )
    if not isinstance(chosen, Prediction) or chosen.high is None:
        return [PHRASES.say("prediction.alternative.alone", likely=likely(rival))]
    return [
        PHRASES.say(
            "prediction.alternative.both", likely=likely(rival), chosen=roughly(chosen.time)
        )
    ]


def likely(prediction: Prediction) -> str:
    time, low, high = prediction.time, prediction.low, prediction.high
    if high is None:
        return PHRASES.say("prediction.likely.beyond", low=roughly(low))
    if high < _INSTANT:
        return PHRASES["prediction.likely.instant"]
    size, unit = _unit(time)
    ends = {"low": _rounded(low / size), "high": f"{_rounded(high / size)} {unit}"}
    return PHRASES.say("prediction.likely.between", time=roughly(time), **ends)


def roughly(milliseconds: float) -> str:
    size, unit = _unit(milliseconds)
    return f"{_rounded(milliseconds / size)} {unit}"


def prediction_sentence(outcome: Outcome) -> str:
    if isinstance(outcome, Unfamiliar):
        reason = PHRASES.say(f"prediction.reason.{outcome.reason}", name=outcome.name)
        return PHRASES.say("prediction.summary.unfamiliar", reason=reason)
    return PHRASES.say("prediction.summary.predicted", likely=likely(outcome))


def _unit(milliseconds: float) -> tuple[int, str]:
    return next((size, unit) for least, size, unit in _UNITS if milliseconds >= least)


def _rounded(number: float) -> str:
    """Two digits are all that a prediction is good for, and one below 1."""
    return f"{float(f'{number:.{1 if number < 0.95 else 2}g}'):,.12g}"


def second_opinion(estimate: LearnedEstimate, ctx: NarrationContext) -> str:
    """The table is named, because a step's own count may be of a join or a few partitions."""
    table = ctx.names.quote(estimate.table)
    return PHRASES.say("opinion.sentence", table=table, contrast=contrast(estimate))


def contrast(estimate: LearnedEstimate) -> str:
    shared = estimate.node.shared and estimate.node.processes > 1
    about = PHRASES.say("count.about", amount=_rounded(estimate.rows))
    return PHRASES.say(
        "opinion.contrast_shared" if shared else "opinion.contrast",
        expected=PHRASES.count("count.row", estimate.expected),
        learned=PHRASES["opinion.hardly_any"] if estimate.rows < 10 else about,
    )
