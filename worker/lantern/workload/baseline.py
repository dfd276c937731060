"""A workload's plans as a file for version control, and what has changed since it was saved."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct, field

from lantern.compare import Comparison, compare
from lantern.database.script import lexemes
from lantern.english.catalogue import PHRASES
from lantern.errors import LanternError
from lantern.plan.early_stop import mark_postgres_inputs
from lantern.plan.measure import measure
from lantern.plan.tree import Node, Plan, Printed
from lantern.readers import limits
from lantern.render.sections import Item, Section, shortened
from lantern.workload.forecast import Job

FORMAT = 1


class Shape(Printed, omit_defaults=True):
    """What stays the same from run to run: no condition, estimate or measurement."""

    node_type: str
    operation: str | None = None
    strategy: str | None = None
    partial_mode: str | None = None
    join_type: str | None = None
    parent_relationship: str | None = None
    subplan_name: str | None = None
    parallel_aware: bool = False
    workers_planned: int | None = None
    schema: str | None = None
    relation_name: str | None = None
    cte_name: str | None = field(name="CTE Name", default=None)
    function_name: str | None = None
    alias: str | None = None
    index_name: str | None = None
    scan_direction: str | None = None
    sort_key: tuple[str, ...] = ()
    group_key: tuple[str, ...] = ()
    plans: tuple["Shape", ...] = ()


class Recorded(Printed):
    query: str
    cost: float  # To two digits, so that a new ANALYZE seldom changes the file.
    plan: Shape


class Baseline(Printed):
    format: int
    assumed_rows: int | None
    statements: list[Recorded]


class _Version(Printed):
    format: int


class Drift(Struct):
    """Since the baseline."""

    changed: list[tuple[Job, Comparison]]
    new: list[Job]
    gone: list[Recorded]
    same: int

    @property
    def worse(self) -> int:
        return sum(it.is_worse for _, it in self.changed)


def record(jobs: Iterable[Job], assumed_rows: int | None) -> str:
    baseline = Baseline(FORMAT, assumed_rows, [it for _, it in _recorded(jobs)])
    return json.dumps(msgspec.to_builtins(baseline), indent=1) + "\n"


def read(text: str, assumed_rows: int | None) -> Baseline:
    limits.check_size(text)
    try:
        if (version := msgspec.json.decode(text, type=_Version).format) != FORMAT:
            raise LanternError(
                f"the baseline has format {version}, and this release reads {FORMAT}"
            )
        baseline = msgspec.json.decode(text, type=Baseline)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        problem = "it has the markers of a merge conflict" if "\n<<<<<<< " in text else error
        hint = "Make one with --save."
        raise LanternError("this is not a baseline", detail=f"{problem}.", hint=hint) from None
    if (saved := baseline.assumed_rows) != assumed_rows:
        how = f"with --assume-rows {saved}" if saved else "without --assume-rows"
        raise LanternError(f"the baseline was saved {how}", hint="Do the same, or save it again.")
    return baseline


def drift(baseline: Baseline, jobs: list[Job]) -> Drift:
    old = dict(zip(_keys(it.query for it in baseline.statements), baseline.statements, strict=True))
    recorded = list(_recorded(jobs))
    found = Drift([], [], [], 0)
    for key, (job, now) in zip(_keys(it.query for _, it in recorded), recorded, strict=True):
        if (was := old.pop(key, None)) is None:
            found.new.append(job)
        elif (comparison := compare(_plan(was), _plan(now))).changes:
            found.changed.append((job, comparison))
        else:
            found.same += 1
    failed = {text for text, _ in _keys(it.statement.text for it in jobs if it.error)}
    found.gone = [it for (text, _), it in old.items() if text not in failed]
    return found


def section(found: Drift) -> Section:
    say = PHRASES.say
    counts = {"worse": found.worse, "changed": len(found.changed) - found.worse, "same": found.same}
    counts |= {"new": len(found.new), "gone": len(found.gone)}
    told = [PHRASES.count(f"workload.baseline.{name}", it) for name, it in counts.items() if it]
    changed = sorted(found.changed, key=lambda it: not it[1].is_worse)
    items = [
        Item(
            say(
                "workload.baseline.got_worse" if it.is_worse else "workload.baseline.differs",
                number=job.number,
                line=job.statement.line,
                text=shortened(job.statement.text, 60),
            ),
            advice=" ".join([it.summary, *(change.text for change in it.changes)]),
        )
        for job, it in changed
    ]
    data = {
        "Changed": [
            {
                "Statement": job.number,
                "Line": job.statement.line,
                "Worse": it.is_worse,
                "Changes": [change.text for change in it.changes],
            }
            for job, it in changed
        ],
        "Same": found.same,
        "New": [it.number for it in found.new],
        "Gone": [it.query for it in found.gone],
    }
    return Section(PHRASES["workload.baseline.title"], " ".join(told), items, {"Baseline": data})


def _recorded(jobs: Iterable[Job]) -> Iterator[tuple[Job, Recorded]]:
    for job in jobs:
        for plan in job.plans:
            cost = float(f"{plan.root.total_cost or 0:.2g}")
            text = job.statement.text.replace("\r\n", "\n")
            yield job, Recorded(text, cost, _shape(plan.root))


def _shape(node: Node) -> Shape:
    fields = {name: getattr(node, name) for name in Shape.__struct_fields__}
    fields["plans"] = tuple(map(_shape, node.plans))
    return Shape(**fields)


def _plan(recorded: Recorded) -> Plan:
    plan = Plan(msgspec.convert(msgspec.to_builtins(recorded.plan), Node))
    plan.root.total_cost = recorded.cost
    measure(plan, mark_postgres_inputs)
    return plan


def _keys(queries: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Layout, comments and the case of keywords may change. A repeat is known by its turn."""
    seen: Counter[str] = Counter()
    for query in queries:
        words = (
            query[i:j].lower() if kind == "word" else query[i:j] for kind, i, j in lexemes(query)
        )
        seen[key := " ".join(words)] += 1
        yield key, seen[key]
