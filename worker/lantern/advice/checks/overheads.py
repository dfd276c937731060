"""jit_overhead, workers_not_launched, slow_planning and disk_wait: time lost around the work."""

from lantern.advice.context import CheckContext, check
from lantern.advice.finding import CheckResult, Count, Finding, Message, Setting
from lantern.advice.traversal import main_scan
from lantern.plan.operators import GATHERS
from lantern.plan.tree import Node

_NOTICEABLE_MILLISECONDS = 10
_JIT_SHARE = 0.3
_SLOW_PLANNING = 100
_VERY_SLOW_PLANNING = 500  # Too long to be a cold cache or a busy machine.
_MANY_JOINS = 7
_MANY_PARTITIONS = 50
_SLOW_DISK = 100
_DISK_SHARE = 0.5


@check("jit_overhead")
def jit_overhead(root: Node, ctx: CheckContext) -> CheckResult:
    time, total = ctx.time.compiling, ctx.time.total
    if time < max(_NOTICEABLE_MILLISECONDS, _JIT_SHARE * total):
        return None
    seen, advice = Message("jit.cause", share=time / total), Message("jit.advice")
    return Finding("jit_overhead", None, time, [seen], [advice], [Setting("jit", "off")])


@check("workers_not_launched", on=GATHERS)
def workers_not_launched(gather: Node, ctx: CheckContext) -> CheckResult:
    planned, launched = gather.workers_planned or 0, gather.workers_launched
    time = ctx.time.whole(gather)
    if launched is None or launched >= planned or gather.single_copy or not gather.actual_loops:
        return None
    if time < _NOTICEABLE_MILLISECONDS:
        return None
    key = "workers.some" if launched else "workers.none"
    seen = Message(key, step=gather, planned=Count(planned, "count.worker"), launched=launched)
    impact = 0.7 * time * (planned - launched) / (planned + 1)
    finding = Finding("workers_not_launched", gather, impact, [seen], [Message("workers.busy")])
    if settings := ctx.settings():
        if settings.max_parallel_workers < min(planned, settings.max_worker_processes):
            finding.evidence.append(Message("workers.limited", limit=settings.max_parallel_workers))
            finding.fixes = [Setting("max_parallel_workers", str(planned))]
            finding.advice = [Message("workers.advice")]
    return finding


@check("slow_planning")
def slow_planning(root: Node, ctx: CheckContext) -> CheckResult:
    time, nodes = ctx.plan.planning_time or 0, ctx.plan.nodes
    if time < _SLOW_PLANNING or not ctx.time.timed or time < ctx.time.total:
        return None
    joins = sum(1 for node in nodes if node.join_type)
    partitions = max(len(node.inputs) + node.subplans_removed for node in nodes)
    evidence = [Message("planning.cause", time=time)]
    if partitions >= _MANY_PARTITIONS:
        evidence.append(Message("planning.partitions", count=float(partitions)))
        time = ctx.time.least  # A finding that says why there are so many is the cause.
    elif joins >= _MANY_JOINS:
        evidence.append(Message("planning.joins", count=float(joins)))
    elif time < _VERY_SLOW_PLANNING:
        return None
    return Finding("slow_planning", None, time, evidence, [Message("planning.advice")])


@check("disk_wait")
def disk_wait(root: Node, ctx: CheckContext) -> CheckResult:
    """Needs track_io_timing and BUFFERS."""
    if _waited(root) < _SLOW_DISK or not ctx.time.timed:
        return None
    nodes = ctx.plan.nodes
    waits = {n: max(0, _waited(n) - sum(map(_waited, n.plans))) / n.processes for n in nodes}
    time = min(sum(waits.values()), ctx.time.total)
    if time < max(_SLOW_DISK, _DISK_SHARE * ctx.time.total):
        return None
    worst = max(waits, key=lambda node: waits[node])
    seen = Message("disk.cause", share=time / ctx.time.total, step=worst)
    # Reading less is the better cure, so a finding that says how goes first.
    return Finding(
        "disk_wait", worst, time / 2, [seen], [Message("disk.advice")], [], main_scan(worst)
    )


def _waited(node: Node) -> float:
    return node.io_read_time + node.shared_io_read_time
