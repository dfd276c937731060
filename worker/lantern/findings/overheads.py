"""jit_overhead, workers_not_launched, slow_planning and disk_wait: time lost around the work."""

from collections.abc import Iterator

from lantern.findings.case import Case, Suspect, Verdict
from lantern.findings.shapes import main_scan
from lantern.plan.tree import Node
from lantern.quantities import duration, in_words, share

_NOTICEABLE_MILLISECONDS = 10
_JIT_SHARE = 0.3
_SLOW_PLANNING = 100
_VERY_SLOW_PLANNING = 500  # Too long to be a cold cache or a busy machine.
_MANY_JOINS = 7
_MANY_PARTITIONS = 50
_SLOW_DISK = 100
_DISK_SHARE = 0.5


def compiling_time(case: Case) -> float:
    """JIT's share of the elapsed time. Parallel processes each compile, at the same time."""
    jit = case.plan.jit
    total = jit.timing.get("Total") if jit and case.stakes.timed else None
    if not isinstance(total, int | float):
        return 0
    return min(total / max(node.processes for node in case.plan.nodes), case.stakes.total)


def jit_overhead(case: Case) -> Iterator[Verdict]:
    if case.plan.jit is None:
        return
    time, total = compiling_time(case), case.stakes.total
    if time >= max(_NOTICEABLE_MILLISECONDS, _JIT_SHARE * total):
        text = case.say("jit.cause", share=in_words(share(time, total)))
        yield Suspect("jit_overhead", time, text, case.say("jit.advice"), ("SET jit = off",))


def workers_not_launched(gather: Node, case: Case) -> Verdict:
    planned, launched = gather.workers_planned or 0, gather.workers_launched
    time = case.stakes.whole(gather)
    if launched is None or launched >= planned or gather.single_copy or not gather.actual_loops:
        return None
    if time < _NOTICEABLE_MILLISECONDS:
        return None
    text = case.say(
        "workers.some" if launched else "workers.none",
        step=case.step(gather),
        planned=case.phrases.count("count.worker", planned),
        launched=launched,
    )
    stake = 0.7 * time * (planned - launched) / (planned + 1)
    suspect = Suspect("workers_not_launched", stake, text, case.say("workers.busy"), node=gather)
    if settings := case.settings():
        if settings.max_parallel_workers < min(planned, settings.max_worker_processes):
            limit = settings.max_parallel_workers
            suspect.text += " " + case.say("workers.limited", limit=limit)
            suspect.fix = (f"SET max_parallel_workers = {planned}",)
            suspect.advice = case.say("workers.advice")
    return suspect


def slow_planning(case: Case) -> Iterator[Verdict]:
    plan = case.plan
    time = plan.planning_time or 0
    if time < _SLOW_PLANNING or not case.stakes.timed or time < case.stakes.total:
        return
    joins = sum(1 for node in plan.nodes if node.join_type)
    partitions = max(len(node.inputs) + node.subplans_removed for node in plan.nodes)
    kind = (
        "partitions" if partitions >= _MANY_PARTITIONS else "joins" if joins >= _MANY_JOINS else ""
    )
    if kind or time >= _VERY_SLOW_PLANNING:
        text = case.say("planning.cause", time=duration(time))
        count = float(partitions if kind == "partitions" else joins)
        reason = case.say(f"planning.{kind}", count=count) if kind else ""
        # A finding that says why there are so many partitions is the cause, and goes first.
        stake = case.stakes.least if kind == "partitions" else time
        advice = case.say("planning.advice")
        yield Suspect("slow_planning", stake, f"{text} {reason}".strip(), advice)


def disk_wait(case: Case) -> Iterator[Verdict]:
    """Needs track_io_timing and BUFFERS."""
    nodes = case.plan.nodes
    if _waited(case.plan.root) < _SLOW_DISK or not case.stakes.timed:
        return
    waits = {n: max(0, _waited(n) - sum(map(_waited, n.plans))) / n.processes for n in nodes}
    time = min(sum(waits.values()), case.stakes.total)
    if time < max(_SLOW_DISK, _DISK_SHARE * case.stakes.total):
        return
    worst = max(waits, key=lambda node: waits[node])
    part = in_words(share(time, case.stakes.total))
    text = case.say("disk.cause", share=part, step=case.step(worst))
    relation = case.relation(main_scan(worst, case))
    # Reading less is the better cure, so a finding that says how goes first.
    yield Suspect("disk_wait", time / 2, text, case.say("disk.advice"), (), "", relation, worst)


def _waited(node: Node) -> float:
    return node.io_read_time + node.shared_io_read_time
