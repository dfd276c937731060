"""Damaged plans are told or refused, and never crash a reader or the narrator."""

import os
import random

import pytest

from lantern import saved
from lantern.errors import LanternError
from lantern.render import json, text
from lantern.report import Options
from support.saved import QUERIES, explain
from support.showplan import EVERYTHING

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 400))
PIECES = [
    *"()[]{}<>\"'|+.…:,-\n\t\0\\ 0",
    *("  ->  ", "SubPlan 1", "CTE x", "Worker 0:  ", "(cost=", " (never executed)", " on "),
    *("QUERY PLAN", "-[ RECORD 1 ]-", "(3 rows)", "Planning:", "JIT:", "9" * 400, "-1", "nan"),
    *("LOG:  duration: 1.0 ms  plan:\n", "Hash Key: ()", "null", "&x", "*x", " " * 80),
]


def damaged(plan, others, chance):
    for _ in range(chance.randint(1, 4)):
        parts = plan.split("\n") if chance.random() < 0.6 else list(plan)
        joint = "\n" if len(parts) != len(plan) else ""
        start = chance.randrange(len(parts) + 1)
        end = start + chance.choice([0, 0, 1, 1, 2, 9, 10_000])
        borrowed = chance.choice(chance.choice(others).split("\n"))
        parts[start:end] = chance.choice([[], [borrowed], [chance.choice(PIECES)]])
        plan = joint.join(parts)
    return plan


@pytest.mark.parametrize("name", ["TEXT", "JSON", "YAML", "XML", "showplan"])
def test_damaged_plans(shop, name):
    plans = (
        [EVERYTHING]
        if name == "showplan"
        else [
            explain(shop, f"{options}, FORMAT {name}", query)
            for query in QUERIES
            for options in ("ANALYZE, VERBOSE, BUFFERS", "COSTS off")
        ]
    )
    chance = random.Random(6)
    told = 0
    for _ in range(ROUNDS * (4 if name == "TEXT" else 1)):
        plan = damaged(chance.choice(plans), plans, chance)
        wording = chance.choice(["rule", "classic"])
        try:
            for report in saved.narrate(plan, Options(wording, buffers=True, verbose=True)):
                assert text.lines(report, 80) and json.document(report)
                assert sum(len(step.nodes) for step in report.steps) == len(report.plan.nodes)
                told += 1
        except LanternError:
            pass
        except Exception:
            print(plan)
            raise
    assert told > ROUNDS / 10
