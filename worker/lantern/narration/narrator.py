"""Lays a measured plan out, and words it together with all that has been found out about it."""

from collections.abc import Callable, Sequence
from typing import Final

from lantern.advice.finding import Diagnosis
from lantern.narration.context import NarrationContext
from lantern.narration.findings import word_findings, word_nested, word_remark
from lantern.narration.learned import prediction_sentence
from lantern.narration.outline import outline
from lantern.narration.steps import Paraphraser, tell_steps
from lantern.narration.summary import estimate_notes, notes, summary
from lantern.plan.operators import operator_of
from lantern.plan.tree import Plan
from lantern.poem.store import Store
from lantern.report import LearnedEstimate, Options, Outcome, Prediction, Report

_LONG_MILLISECONDS: Final = 1000  # Too long to call fine merely because no check objects.


def word_report(
    plan: Plan,
    options: Options,
    store: Store,
    diagnosis: Diagnosis | None,
    learned: Sequence[LearnedEstimate],
    predicted: Outcome | None,
    paraphrase: Paraphraser,
    statement: Callable[[], str],
) -> Report:
    ctx = NarrationContext(plan, options, store)
    steps, knows = tell_steps(ctx, learned, paraphrase), ctx.wording.knows
    unknown = [shown for name, shown in ctx.operators_told.items() if not knows(name)]
    parts = outline(ctx, steps, statement)
    verdict, told = summary(ctx, steps, parts, bool(learned)), notes(ctx)
    if diagnosis is not None and (nested := diagnosis.nested):
        if nested.caller:
            steps[ctx.number_of(nested.caller) - 1].text += " " + word_nested(nested, ctx)
        else:
            told += (word_nested(nested, ctx),)
    judged = "fixable" if diagnosis and diagnosis.findings else None
    if diagnosis is not None and plan.analyzed and not judged:
        healthy = diagnosis.is_healthy and ctx.engine.vouches and not unknown
        judged = "healthy" if healthy else "unexplained"
    if diagnosis is not None and ctx.engine.vouches and plan.analyzed and not plan.cut_off:
        if diagnosis.remark:
            verdict += ctx.phrases.say("summary.unexplained", remark=word_remark(diagnosis, ctx))
        elif judged == "healthy":
            quick = diagnosis.total < _LONG_MILLISECONDS
            verdict += ctx.phrases["summary.fine" if quick else "summary.fine_but_long"]
        if options.costs and not diagnosis.findings:
            told = estimate_notes(ctx, steps, diagnosis.total) + told
    if predicted is not None and not plan.analyzed:  # After a run, prose keeps to what happened.
        verdict += " " + prediction_sentence(predicted)
    return Report(
        plan,
        verdict,
        steps,
        other_time=plan.other_time if options.timing else None,
        notes=told,
        findings=word_findings(diagnosis, ctx) if diagnosis and diagnosis.findings else (),
        unknown_operators=tuple(unknown),
        definitions=_definitions(ctx) if options.definitions else None,
        predicted_time=predicted.time if isinstance(predicted, Prediction) else None,
        verdict=judged,
        outline=parts,
        brief=options.brief,
    )


def _definitions(ctx: NarrationContext) -> dict[str, str]:
    wording = ctx.wording
    names = [*ctx.operators_told, *map(operator_of, ctx.plan.nodes)]
    operators = [(name, wording.operators.get(name)) for name in dict.fromkeys(names)]
    return {wording.title(name): it.defn for name, it in operators if it and it.defn}
