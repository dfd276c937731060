"""Real plans beside their narration. UPDATE_GOLDEN=1 rewrites the files: read the difference.

A case is `==== name`, its set-up, its EXPLAIN, and `----` above the narration. Where a later
server plans it differently, `---- 18` holds the narration from that version on.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("golden")
REPEATABLE = {"NARRATE": "rule", "COSTS": "off", "ADVICE": "off"}

# As in ExplainNode, less Custom Scan and Named Tuplestore Scan, which test_operators.py has.
NODE_TYPES = """Result, ProjectSet, ModifyTable, Append, Merge Append, Recursive Union, BitmapAnd,
BitmapOr, Nested Loop, Merge Join, Hash Join, Seq Scan, Sample Scan, Gather, Gather Merge,
Index Scan, Index Only Scan, Bitmap Index Scan, Bitmap Heap Scan, Tid Scan, Tid Range Scan,
Subquery Scan, Function Scan, Table Function Scan, Values Scan, CTE Scan, WorkTable Scan,
Foreign Scan, Materialize, Memoize, Sort, Incremental Sort, Group, Aggregate, WindowAgg, Unique,
SetOp, LockRows, Limit, Hash"""


@dataclass
class Case:
    path: Path
    name: str
    script: str
    narrations: dict[int, str]

    def run(self, db, *more):
        setup, options, query = re.fullmatch(
            r"(.*?)EXPLAIN \((.*?)\)\n(.*)", self.script, re.DOTALL
        ).groups()
        given = dict(f"{option} ".split(" ", 1) for option in options.split(", ") if option)
        chosen = REPEATABLE | given | ({"TIMING": "off"} if "ANALYZE" in given else {})
        listed = ", ".join([*map(" ".join, chosen.items()), *more])
        db.execute(f"BEGIN; {setup}")
        try:
            return db.column(f"EXPLAIN ({listed}) {query}")
        finally:
            db.execute("ROLLBACK")

    def __str__(self):
        parts = [f"----{f' {v}' if v else ''}\n{text}\n\n" for v, text in self.narrations.items()]
        return f"==== {self.name}\n{self.script}\n{''.join(parts)}"


def read_cases(path):
    for text in re.split(r"^==== ", path.read_text(), flags=re.MULTILINE)[1:]:
        head, *rest = re.split(r"^---- ?(\d*)\n", text, flags=re.MULTILINE)
        name, script = head.rstrip().split("\n", 1)
        told = {int(v or 0): body.rstrip() for v, body in zip(rest[::2], rest[1::2], strict=True)}
        yield Case(path, name, script, told)


CASES = [case for path in sorted(FOLDER.glob("*.txt")) for case in read_cases(path)]


def nodes(plan):
    yield plan
    for child in plan.get("Plans", ()):
        yield from nodes(child)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_narration(shop, case):
    major = shop.major
    told = "\n".join(case.run(shop))
    since = max(version for version in case.narrations if version <= major)
    if os.environ.get("UPDATE_GOLDEN") and told != case.narrations[since]:
        case.narrations[major if major > 15 else 0] = told
        case.narrations = dict(sorted(case.narrations.items()))
        text = "".join(str(other) for other in CASES if other.path == case.path)
        case.path.write_text(text.rstrip() + "\n")
    else:
        assert told == case.narrations[since]


def test_cases_cover_every_node_and_join_type_and_tell_each_node_once(shop):
    seen = []
    for case in CASES:
        [[document]] = case.run(shop, "FORMAT JSON")
        plan = list(nodes(document["Plan"]))
        assert sum(step["Nodes"] for step in document["Lantern"]["Steps"]) == len(plan), case.name
        assert document["Lantern"]["Unknown Operators"] == []
        seen += plan
    assert {node["Node Type"] for node in seen} == set(re.split(r",\s", NODE_TYPES))
    joins = {"Inner", "Left", "Right", "Full", "Semi", "Anti"}
    joins |= {
        kind for since, kind in ((16, "Right Anti"), (18, "Right Semi")) if shop.major >= since
    }
    assert {node["Join Type"] for node in seen if "Join Type" in node} == joins
