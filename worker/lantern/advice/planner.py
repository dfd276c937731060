"""Asks the planner what it would do with some fixes. Nothing is asked until a check needs it."""

from collections.abc import Iterable
from functools import cached_property

from lantern.advice.finding import CreateIndex, Fix, Rewrite, Setting
from lantern.database import Database
from lantern.database.planner import NestedStatement, Planned, Refused, Source, Trial
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.measure import measure
from lantern.plan.tree import Plan

_MOST_TRIALS = 24
_LONGEST_STATEMENT = 200_000  # Characters.
# The classes of error that say nothing of the trial itself: a limit, a lock, a lost connection.
_NO_ANSWER = ("08", "40", "53", "54", "55", "57", "58", "XX")


class Planner:
    def __init__(self, plan: Plan, database: Database | None) -> None:
        self._plan, self._database = plan, database
        self._answers: dict[Trial, Planned | Refused | None] = {}

    @cached_property
    def source(self) -> Source | None:
        source = self._database.source(self._plan) if self._database else None
        return source if source and len(source.text) <= _LONGEST_STATEMENT else None

    @cached_property
    def statement(self) -> str:
        return self.source.statement() if self.source else ""

    @cached_property
    def nested(self) -> list[NestedStatement]:
        return self._database.nested(self._plan) if self._database else []

    def baseline(self) -> Planned | None:
        """The statement as it is."""
        planned = self.plan()
        return planned if isinstance(planned, Planned) else None

    def plan(self, fixes: Iterable[Fix] = (), statement: str = "") -> Planned | Refused | None:
        """None if there is no telling. `statement` stands in for the user's."""
        trial = trial_of(statement or self.statement, fixes)
        if trial not in self._answers and self.source and len(self._answers) < _MOST_TRIALS:
            self._answers[trial] = self._ask(trial)
        return self._answers.get(trial)

    def _ask(self, trial: Trial) -> Planned | Refused | None:
        answer = self._database.replan(self._plan, trial) if self._database else None
        if isinstance(answer, Planned):
            measure(answer.plan, mark_postgres_inputs)
        return None if isinstance(answer, Refused) and answer.sqlstate[:2] in _NO_ANSWER else answer


def trial_of(statement: str, fixes: Iterable[Fix]) -> Trial:
    indexes: list[str] = []
    settings: list[str] = []
    for fix in fixes:
        if isinstance(fix, CreateIndex):
            indexes.append(f"CREATE INDEX {fix.definition()}")
        elif isinstance(fix, Setting):
            settings += [fix.name, fix.value.strip("'")]
        elif isinstance(fix, Rewrite):
            statement = fix.statement
    return Trial(statement, tuple(indexes), tuple(settings))
