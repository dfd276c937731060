"""The rule narrator: a measured plan in, a report out."""

from lantern.narration.neural.listener import Listener
from lantern.narration.remarks import introduce_aliases
from lantern.narration.steps import tell
from lantern.narration.summary import notes, summary
from lantern.narration.telling import Telling
from lantern.narration.wording import wording_of
from lantern.plan.operators import operator_of
from lantern.plan.tree import Plan
from lantern.poem.store import Store
from lantern.report import Options, Report


def begin(plan: Plan, options: Options, store: Store) -> Telling:
    wording = wording_of(store, plan.source, "classic" if options.wording == "classic" else "plain")
    return Telling(plan, options, wording)


def narrate(telling: Telling, listener: Listener) -> Report:
    plan, options, wording = telling.plan, telling.options, telling.wording
    speaker, varied = listener.hear(telling)
    steps = [tell(act, telling, speaker if act in varied else None) for act in telling.layout.acts]
    if speaker:
        speaker.finish()
    introduce_aliases(steps, telling)
    unknown = [shown for name, shown in telling.operators_told.items() if not wording.knows(name)]
    return Report(
        plan,
        summary(telling, steps),
        steps,
        other_time=plan.other_time if options.timing else None,
        notes=notes(telling),
        unknown_operators=tuple(unknown),
        definitions=_definitions(telling) if options.definitions else None,
    )


def _definitions(telling: Telling) -> dict[str, str]:
    wording = telling.wording
    names = [*telling.operators_told, *map(operator_of, telling.plan.nodes)]
    operators = [(name, wording.operators.get(name)) for name in dict.fromkeys(names)]
    return {wording.title(name): it.defn for name, it in operators if it and it.defn}
