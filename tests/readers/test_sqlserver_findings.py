"""SQL Server's warnings and missing indexes as findings."""

import pytest

from lantern import saved
from support.showplan import EVERYTHING, batch, column, missing_index, scan, statement, table, tag


def findings(*contents):
    return saved.narrate(batch(statement(*contents)))[0].findings


def test_the_costliest_comes_first():
    index, spill = saved.narrate(EVERYTHING)[0].findings
    assert (index.code, index.relation, index.step) == ("missing_index", "dbo.b", 2)
    assert (spill.code, spill.step) == ("hash_spill", 4)
    assert "writing 2.0 MB" in spill.text


def test_an_index_with_odd_names():
    usages = {"inequality": ["[day]"], "equality": ["[a]]b]"], "include": ["[x y]"]}
    (finding,) = findings(missing_index("[my t]", impact=3.9, **usages), scan("my t"))
    assert finding.fix == (
        "CREATE INDEX [IX_my t_a]]b_day] ON [shop].[dbo].[my t] ([a]]b], [day]) INCLUDE ([x y])",
    )
    assert "by 3%" in finding.text


def convert(issue):
    return tag(
        "PlanAffectingConvert", ConvertIssue=issue, Expression="CONVERT(int,[d].[s].[t].[a])"
    )


GRANT = {"GrantWarningKind": "Excessive Grant", "GrantedMemory": 4096, "MaxUsedMemory": 16}


@pytest.mark.parametrize(
    ("warning", "code", "words"),
    [
        (convert("Seek Plan"), "index_defeated", "CONVERT(int, t.a) may keep"),
        (convert("Cardinality Estimate"), "type_conversion", "CONVERT(int, t.a) may spoil"),
        (tag("MemoryGrantWarning", **GRANT), "memory_grant", "granted 4.0 MB and used 16 kB"),
        (tag("Wait", WaitType="Memory Grant", WaitTime=5), "resource_wait", "Memory Grant"),
        (tag("SomethingNew"), "engine_warning", "SomethingNew for this statement"),
    ],
)
def test_warnings_on_a_statement(warning, code, words):
    (finding,) = findings(tag("Warnings", warning, warning), scan("t"))
    assert (finding.code, finding.step) == (code, None)
    assert words in finding.text


def test_warnings_on_an_operator():
    warnings = tag("Warnings", tag("ColumnsWithNoStatistics", column("t", "a")), NoJoinPredicate=1)
    join, statistics = findings(scan("t", warnings))
    assert (join.code, join.step) == ("cross_join", 1)
    assert (statistics.code, statistics.relation) == ("missing_statistics", "dbo.t")
    assert statistics.fix == ("CREATE STATISTICS [ST_t_a] ON [dbo].[t] ([a])",)


def test_a_filtered_index_that_a_parameter_rules_out():
    unmatched = tag("UnmatchedIndexes", tag("Parameterization", table("t", "recent")))
    (finding,) = findings(tag("Warnings", UnmatchedIndexes="true"), unmatched, scan("t"))
    assert finding.code == "unmatched_index"
    assert "index t.recent" in finding.text


def test_none_without_a_warning():
    assert findings(scan("t", tag("Warnings", NoJoinPredicate="false"))) == ()
