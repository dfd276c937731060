"""What Lantern asks of a database, whether from inside its server or over a connection."""

from typing import Protocol

from lantern.database.planner import NestedStatement, Planned, Refused, Source, Trial
from lantern.plan.tree import Plan
from lantern.poem.store import Store


class Database(Protocol):
    """`backend.Backend` and `client.Client` are the two. Each answers with the caller's rights."""

    # The kinds of model that are stored, each with the hash of its default if that is open to all.
    model_kinds: dict[str, str | None]
    is_backend: bool  # Only a backend hands over a model that is tied to a table.

    def store(self) -> Store: ...

    def ask(self, topic: str, argument: str = "") -> bytes:
        """The topics are listed in extension/conversation.c. Empty if there is no answer."""

    def add_facts(self, plan: Plan) -> None:
        """Those that the plan does not have yet."""

    def alternatives(self, plan: Plan, settings: list[str]) -> tuple[dict[str, Plan], float | None]:
        """Its statement planned with each setting at 0, and what that adds to a node's cost."""

    def source(self, plan: Plan) -> Source | None:
        """None if the plan is not all that its statement does."""

    def replan(self, plan: Plan, trial: Trial) -> Planned | Refused | None:
        """Plan the trial as the plan's statement was planned. None if there is no way to."""

    def nested(self, plan: Plan) -> list[NestedStatement]: ...

    def warn(self, message: str) -> None: ...
