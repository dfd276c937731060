"""Plans of old servers, unknown keys and lines, and plans that are cut off."""

import json

import pytest

from lantern import saved
from lantern.errors import LanternError
from lantern.readers import read
from lantern.render import text
from support.saved import JOIN, contents, explain

FORMATS = ("TEXT", "JSON", "YAML", "XML")


def told(plan):
    return " ".join(line for report in saved.narrate(plan) for line in text.lines(report, 0))


def test_version_9_text():
    (plan,) = read(
        "Sort  (cost=1.00..2.00 rows=5 width=4) (actual time=0.100..0.200 rows=5 loops=1)\n"
        "  Sort Key: a\n"
        "  Sort Method:  external merge  Disk: 88kB\n"
        "  InitPlan\n"
        "    ->  Result  (cost=0.00..0.01 rows=1 width=0) (never executed)\n"
        "    ->  Result  (cost=0.00..0.01 rows=1 width=0) (never executed)\n"
        "  ->  Subquery Scan s  (cost=0.00..1.00 rows=5 width=4) (actual rows=5 loops=1)\n"
        "        ->  Seq Scan on t  (cost=0.00..1.00 rows=5 width=4) (actual rows=5 loops=1)\n"
        "Total runtime: 0.300 ms\n"
    )
    roles = [(it.parent_relationship, it.alias, it.actual_loops) for it in plan.root.walk()][1:]
    assert roles == [*[("InitPlan", None, 0)] * 2, ("Outer", "s", 1), ("Subquery", "t", 1)]
    assert (plan.root.sort_space_type, plan.root.sort_space_used) == ("Disk", 88)
    assert (plan.execution_time, plan.cut_off) == (0.3, False)


def test_version_9_json():
    node = {"Node Type": "Result", "Actual Rows": 1, "Actual Loops": 1}
    assert read(json.dumps([{"Plan": node, "Total Runtime": 1.5}]))[0].execution_time == 1.5


@pytest.mark.parametrize(
    "plan",
    [
        """[{"Plan": {"Node Type": "Sort",
          "Workers": [{"Worker Number": 0, "Sort Method": "external merge", "Sort Space Used": 9}],
          "Workers": [{"Worker Number": 0, "Actual Rows": 3}]}}]""",
        """- Plan:
    Node Type: "Sort"
    Workers:
      - Worker Number: 0
        Sort Method: "external merge"
        Sort Space Used: 9
    Workers:
      - Worker Number: 0
        Actual Rows: 3""",
        """<explain><Query><Plan><Node-Type>Sort</Node-Type>
          <Workers><Worker><Worker-Number>0</Worker-Number><Sort-Space-Used>9</Sort-Space-Used>
            <Sort-Method>external merge</Sort-Method></Worker></Workers>
          <Workers><Worker><Worker-Number>0</Worker-Number></Worker></Workers>
        </Plan></Query></explain>""",
    ],
    ids=["JSON", "YAML", "XML"],
)
def test_workers_given_twice(plan):
    (worker,) = read(plan)[0].root.workers
    assert (worker.sort_method, worker.sort_space_used) == ("external merge", 9)


def test_operators_of_extensions_and_later_versions():
    (plan,) = read(
        "Custom Scan (ChunkAppend) on m  (cost=0.00..1.00 rows=1 width=4)\n"
        "  ->  Async Foreign Scan on public.f g  (cost=0.00..1.00 rows=1 width=4)\n"
        "        Remote SQL: SELECT a FROM t\n"
        "  ->  Gather Motion 3:1  (slice1)  (cost=0.00..1.00 rows=2 width=4)\n"
        "        Disabled: true\n"
    )
    custom, foreign, motion = plan.root.walk()
    assert (custom.custom_plan_provider, custom.relation_name) == ("ChunkAppend", "m")
    assert (foreign.async_capable, foreign.remote_sql) == (True, "SELECT a FROM t")
    assert (motion.node_type, motion.plan_rows, motion.disabled) == ("Gather Motion 3:1", 2, True)


def test_unknown_lines_change_nothing(shop):
    plan = explain(shop, "ANALYZE", JOIN)
    lines = plan.splitlines()
    for index in range(1, len(lines)):
        for extra in ("--More--", "WARNING:  it's late", " " * 40 + "Flux Level: 3 (high)"):
            changed = "\n".join([*lines[:index], extra, *lines[index:]])
            assert [contents(it) for it in read(changed)] == [contents(read(plan)[0])], changed


@pytest.mark.parametrize(
    "extra",
    [
        {"Flux": {"Level": [1, None]}},
        {"Time": "soon", "Order By": ["a"], "Window": 3},
        {"Facts": {"rows": 99}, "Rows": 99, "Own Time": 5, "Showplan": {"logical": "x"}},
        {"Inputs": [{"Node Type": "Sort"}], "Members": [{"Node Type": "Sort"}]},
    ],
)
def test_unknown_keys_change_nothing_and_ours_cannot_be_forged(extra):
    node = {"Node Type": "Seq Scan", "Relation Name": "t", "Alias": "t", "Plan Rows": 5}
    top = {
        "Source": "sqlserver",
        "Cut Off": True,
        "Other Time": 4,
        "Runs": {"slowest": 1, "line": 1},
    }
    (plan,) = read(json.dumps([{"Plan": node | extra, **top}]))
    assert contents(plan) == contents(read(json.dumps([{"Plan": node}]))[0])
    assert (plan.source, plan.other_time, plan.runs) == ("pg", None, None)


@pytest.mark.parametrize("name", FORMATS)
def test_a_plan_that_lacks_a_node_is_called_cut_off(shop, name):
    plan = explain(shop, f"ANALYZE, FORMAT {name}", JOIN)
    whole = len(contents(read(plan)[0])["nodes"])
    assert "cut off" not in told(plan)
    short = 0
    for end in range(1, len(plan), 1 if name == "TEXT" else 7):
        try:
            (part,) = read(plan[:end])
        except LanternError:
            assert end < 130, plan[:end]
            continue
        if len(contents(part)["nodes"]) < whole:
            short += 1
            assert "The plan is cut off" in told(plan[:end]), plan[:end]
    assert short > 100


def test_a_cut_off_condition_is_not_told_as_whole():
    narration = told("Seq Scan on t  (cost=0.00..1.00 rows=1 width=4)\n  Filter: (a = 10")
    assert "(a = 10 ..." in narration
    assert "cut off" in narration


def test_an_append_that_lost_members_is_called_cut_off(shop):
    lines = explain(shop, "COSTS", "TABLE events").splitlines()
    assert [read("\n".join(lines[:end]))[0].cut_off for end in (1, 2, 3)] == [True, True, False]


def test_an_average_rounded_to_zero_is_not_no_rows():
    narration = told(
        "Nested Loop (actual rows=4000 loops=1)\n"
        "  Join Filter: (a.x < b.x)\n"
        "  ->  Seq Scan on a (actual rows=1000000 loops=1)\n"
        "  ->  Limit (actual rows=0 loops=1000000)\n"
        "        ->  Sort (actual rows=0 loops=1000000)\n"
        "              Sort Key: b.x\n"
        "              ->  Seq Scan on b (actual rows=0 loops=1000000)\n"
    )
    assert "no rows" not in narration
    assert "less than one" in narration
