"""Root causes and healthy look-alikes. Ranking is by rows, which a busy machine cannot upset."""

import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

from lantern import pipeline, saved
from lantern.database import connection
from lantern.database.client import Client
from lantern.database.script import split
from lantern.database.statements import explain
from lantern.report import Options


def cases(file):
    listed = yaml.safe_load(Path(__file__).with_name(file).read_text())
    return pytest.mark.parametrize("case", listed, ids=[case["id"] for case in listed])


def analyze(case):
    return f"ANALYZE, TIMING {case.get('timed', False)}"


def findings(session, case):
    explained = session.explain_json(f"NARRATE rule, {analyze(case)}", case["query"])
    return explained["Lantern"]["Findings"]


def without_extension(session, case):
    (plan,) = explain(session.connection, next(split(case["query"])), f"VERBOSE, {analyze(case)}")
    client = Client(session.connection, pytest.fail)
    return pipeline.narrate(plan, Options(), database=client).findings


def pasted(session, case):
    (report,) = saved.narrate("\n".join(session.explain(analyze(case), case["query"])))
    return report.findings


@cases("slow.yaml")
def test_the_cause_comes_first_and_its_fix_removes_it(session, case):
    if "-x-icu" in case["setup"]:
        session.require_icu()
    session.execute(case["setup"])
    if case["cause"] == "jit_overhead" and not session.value("SELECT pg_jit_available()"):
        pytest.skip("this server was built without JIT")

    first, *_ = findings(session, case)
    assert first["Code"] == case["cause"]
    assert case["table"] is None or first["Relation"] == f"public.{case['table']}"
    assert first["Fix"] == case["fix"]
    if "says" in case:
        assert case["says"] in first["Text"]
    if named := re.findall(r"[Ss]tep (\d+)", first["Text"]):
        assert first["Step"] == int(named[0])

    remote = without_extension(session, case)[0]
    assert (remote.code, remote.relation) == (first["Code"], first["Relation"])

    from_text = pasted(session, case)
    assert case.get("saved", case["cause"]) in (from_text[0].code if from_text else None, "any")
    assert not any("No index on" in finding.text for finding in from_text)

    if "planned" in case:
        planned = session.column("SELECT code FROM lantern.findings(%s)", case["query"])
        assert planned[:1] == [case["planned"]]

    for fix in first["Fix"]:
        session.execute(fix)
    if first["Rewrite"]:
        assert result(session, first["Rewrite"]) == result(session, case["query"])
    if first["Fix"] or first["Rewrite"]:
        cured = case | {"query": first["Rewrite"] or case["query"]}
        assert case["cause"] not in [finding["Code"] for finding in findings(session, cured)]


def result(session, query):
    with connection.rolled_back(session.connection):
        return Counter(map(repr, session.rows(query))), session.cursor.rowcount


@cases("healthy.yaml")
def test_a_healthy_look_alike_gets_no_finding(session, case):
    session.execute(case["setup"])
    assert findings(session, case) == []
    assert session.column("SELECT code FROM lantern.findings(%s)", case["query"]) == []
    assert [it.code for it in pasted(session, case)] == case.get("saved", [])
