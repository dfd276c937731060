"""What is no plan, or is past the limits, is refused with its line and cause."""

import json

import pytest

from lantern import saved
from lantern.errors import LanternError
from lantern.readers import limits, read

LAUGHS = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
ALIASES = "".join(f"    K{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the input is empty"),
        ("\n\nDear diary", "line 3: no plan starts on this line or after it"),
        ("SELECT *\nFROM t", "line 1: this is a query, with no plan after it"),
        ('{"name": "x"}', "line 1: no plan starts"),
        ("2024-01-01 00:00:00 UTC [1] LOG:  started", "the log has no plans"),
        ('[{"Plan": {\n"Node Type": "Result",\n"Plan Rows": 1 2}}]', "line 3: invalid JSON"),
        ('- Plan:\n    Node Type: "Result"\n   Oops: 1\n    Plan Rows: 1', "line 3: invalid YAML"),
        ("<explain>\n<Plan><Node-Type>Result</Plan>\n</explain>", "line 2: invalid XML"),
        ("Limit\n  ->  Result  (cost=0,00..0,01 rows=1 width=4)", "line 2: the estimates"),
        ("Result (actual time=1..2 rows=many loops=1)", "line 1: the measurements"),
        ('{"Plan": {"Node Type": "Result", "Plan Rows": "many"}}', '"Plan Rows" has a value'),
        ('{"Plan": {"Node Type": "Result", "Plan Rows": -1}}', "-1 is not a count"),
        ('- Plan:\n    Node Type: "Result"\n    Plan Rows: nan', "nan is not a count"),
        ("Result\n  Output: 'caf\udce9'", "line 2: text is not valid UTF-8"),
        (
            f'<!DOCTYPE explain [<!ENTITY e0 "ha">{LAUGHS}]>\n'
            "<explain><Plan><Node-Type>&e11;</Node-Type></Plan></explain>",
            "line 2: invalid XML: undefined entity",
        ),
        (
            '<!DOCTYPE x [<!ENTITY file SYSTEM "plan.txt">]>\n<ShowPlanXML>&file;</ShowPlanXML>',
            "line 2: invalid XML: undefined entity",
        ),
        (
            f'- Plan:\n    Node Type: "Result"\n    K0: &a0 x\n{ALIASES}',
            "line 4: a plan cannot have YAML aliases",
        ),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_message(text, message):
    with pytest.raises(LanternError) as caught:
        read(text)
    assert caught.value.message.startswith(message)
    assert caught.value.sqlstate == "22P02"


def chain(name, depth):
    """A plan of nested Limits."""
    if name == "JSON":
        return '{"Plan":' + '{"Node Type":"Limit","Plans":[' * depth + "]}" * depth + "}"
    if name == "XML":
        inside = "<Plan><Node-Type>Limit</Node-Type><Plans>" * depth + "</Plans></Plan>" * depth
        return f"<explain><Query>{inside}</Query></explain>"
    if name == "showplan":
        inside = '<RelOp PhysicalOp="Top"><Top>' * depth + "</Top></RelOp>" * depth
        return f"<ShowPlanXML><QueryPlan>{inside}</QueryPlan></ShowPlanXML>"
    if name == "YAML":
        levels = (
            f'{" " * n}    Plans:\n{" " * n}    - Node Type: "Limit"'
            for n in range(0, 2 * depth - 2, 2)
        )
        return '- Plan:\n    Node Type: "Limit"\n' + "\n".join(levels)
    return "Limit\n" + "\n".join(f"{' ' * n}->  Limit" for n in range(2, 2 * depth, 2))


@pytest.mark.parametrize("name", ["TEXT", "JSON", "YAML", "XML", "showplan"])
def test_depth(name):
    (report,) = saved.narrate(chain(name, limits.MAX_DEPTH))
    assert sum(len(step.nodes) for step in report.steps) == limits.MAX_DEPTH
    with pytest.raises(LanternError, match="nested too deeply"):
        read(chain(name, limits.MAX_DEPTH + 1))


@pytest.mark.parametrize(
    "text",
    [
        '{"Plan": {"Node Type": "Result", "X": ' + "[" * 200_000,
        '- Plan:\n    Node Type: "Result"\n    X: ' + "[" * 200_000,
        "<explain><Node-Type>" + "<a>" * 200_000,
    ],
    ids=["JSON", "YAML", "XML"],
)
def test_nesting_outside_the_plan(text):
    with pytest.raises(LanternError, match="nested too deeply"):
        read(text)


def partitions(name, count):
    if name == "TEXT":
        return "Append\n" + "".join(f"  ->  Seq Scan on p{n} p_{n}\n" for n in range(count))
    scans = [
        {"Node Type": "Seq Scan", "Relation Name": f"p{n}", "Alias": f"p_{n}"} for n in range(count)
    ]
    return json.dumps({"Plan": {"Node Type": "Append", "Plans": scans}})


@pytest.mark.parametrize("name", ["TEXT", "JSON"])
def test_breadth(name):
    (report,) = saved.narrate(partitions(name, 10_000))
    assert [len(step.nodes) for step in report.steps] == [10_001]
    with pytest.raises(LanternError, match="too large") as caught:
        read(partitions(name, limits.MAX_NODES))
    assert (caught.value.sqlstate, caught.value.detail) == ("54000", "The limit is 50,000 nodes.")


@pytest.mark.parametrize("plan", ["Result\n", '{"Plan": {"Node Type": "Result"}}\n'])
def test_many_small_plans(plan):
    with pytest.raises(LanternError, match="too large") as caught:
        read(plan * (limits.MAX_PLANS + 1))
    assert caught.value.detail == "The limit is 10,000 plans."


def test_many_large_plans():
    with pytest.raises(LanternError, match="too large") as caught:
        read(partitions("TEXT", 10_000) * 21)
    assert caught.value.detail == "The limit is 200,000 nodes in all."


@pytest.mark.parametrize("piece", ["x" * 22, "\n", "{},", "<a/>"])
def test_size(piece):
    with pytest.raises(LanternError, match="too large"):
        read(piece * 3_000_000)
