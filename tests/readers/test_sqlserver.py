"""SQL Server's showplan, read and told."""

import pytest

from lantern import saved
from lantern.poem.store import Operator, Store, builtin_operators
from lantern.readers import read
from lantern.readers.showplan.expressions import readable
from lantern.render.intro import about
from lantern.report import Options
from support.showplan import (
    EVERYTHING,
    batch,
    column,
    hash_join,
    operator,
    ran,
    scalar,
    scan,
    seek,
    statement,
    table,
    tag,
)


def steps(root, *arguments):
    return [step.text for step in saved.narrate(batch(statement(root)), *arguments)[0].steps]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("[db].[dbo].[Users].[Id] as [u].[Id]>=(5)", "u.Id >= 5"),
        ("[d.b].[dbo].[Order Details].[a]]b]<>[@p]", "[Order Details].[a]]b] <> @p"),
        ("[t].[n] like N'[a].[b]=(1),''x'''", "t.n like N'[a].[b]=(1),''x'''"),
        ("CONVERT(varchar(50),[Expr1],0)=(1.50)", "CONVERT(varchar(50), Expr1, 0) = 1.50"),
        ("([a]+(1))*(2)-(-3)", "(a+1)*2-(-3)"),
    ],
)
def test_expressions(given, expected):
    assert readable(given) == expected


def test_an_actual_plan():
    (report,) = saved.narrate(EVERYTHING)
    assert report.summary.startswith("Returned 42 rows in 62.0 ms.")
    assert [(step.text, step.time) for step in report.steps] == [
        ("Read all of a (table scan): 7 rows.", 5),
        ("Read all of b, keeping rows where kind = 3 (table scan, 2 threads): 100 rows.", 10),
        (
            "For each of those rows, find the rows of c where id = b.c_id through the index pk_c"
            " (nested loops, clustered index seek, 100 lookups): 40 rows in all.",
            40,
        ),
        (
            "Put the rows of step 1 (a) in a hash table and look up each row of step 3 in it,"
            " matching b.a_id = a.id (hash match, left outer join, spilled to tempdb). Also keep"
            " the rows of step 1 (a) that have no match, padded with NULLs: 42 rows.",
            5,
        ),
    ]


def test_the_papers_wording():
    told = steps(hash_join("Inner Join", scan("a"), scan("b")), Options("classic", costs=False))
    assert told == [
        "Perform table scan on a to get the intermediate relation T1.",
        "Perform table scan on b to get the intermediate relation T2.",
        "Perform hash match on T2 and T1 on condition b.a_id = a.id to get the final results.",
    ]


def test_a_users_wording():
    store = Store([("sqlserver", "tablescan", Operator("unary", user=("trawl through $R1$",)))])
    assert steps(scan("a"), Options(), store)[0].startswith("Trawl through a")


@pytest.mark.parametrize(
    ("logical", "kept"),
    [
        ("Right Outer Join", "Also keep the rows of step 2 (b) that have no match"),
        ("Left Semi Join", "only the rows of step 1 (a) that have at least one match in step 2"),
        ("Right Anti Semi Join", "only the rows of step 2 (b) that have no match in step 1"),
    ],
)
def test_the_side_that_a_hash_join_keeps(logical, kept):
    assert kept in steps(hash_join(logical, scan("a"), scan("b")))[-1]


def test_times_in_batch_mode_leave_out_the_inputs():
    inputs = (scan(name, ran((5, 1, 10), mode="Batch")) for name in "ab")
    root = hash_join("Inner Join", *inputs, ran((5, 1, 3), mode="Batch"))
    assert [step.time for step in saved.narrate(batch(statement(root)))[0].steps] == [10, 10, 3]


def test_a_scan_under_top_is_not_said_to_read_all():
    root = operator("Top", tag("Top", scalar("TopExpression", "(5)"), scan("a")), rows=5)
    assert steps(root, Options(costs=False)) == [
        "Read a only as far as needed (table scan).",
        "Keep only the first 5 (top).",
    ]


def test_a_spool_that_is_read_again():
    first = tag(
        "RelOp",
        tag("Spool", scan("a")),
        PhysicalOp="Table Spool",
        LogicalOp="Eager Spool",
        NodeId=7,
    )
    again = operator("Table Spool", tag("Spool", PrimaryNodeId=7), logical="Eager Spool")
    told = steps(operator("Sequence", tag("Sequence", first, again)), Options(costs=False))
    assert told[1:3] == [
        "Store all of them in tempdb (table spool).",
        "Read the rows that step 2 stored (table spool).",
    ]


def test_a_lookup_and_a_write():
    lookup = seek("a", "id", "[a].[id]", Lookup="true")
    root = operator("Table Delete", tag("Update", table("a"), lookup), logical="Delete")
    assert steps(root, Options(costs=False)) == [
        "Fetch the rest of the row from a (key lookup).",
        "Delete them from a (table delete).",
    ]


@pytest.mark.parametrize("wording", ["rule", "classic"])
@pytest.mark.parametrize("inputs", [0, 1, 2, 3])
def test_every_operator_is_told(wording, inputs):
    for name in builtin_operators("sqlserver"):
        root = operator(name, tag("Own", *[scan("a")] * inputs))
        (report,) = saved.narrate(batch(statement(root)), Options(wording))
        assert not report.unknown_operators
        assert sum(len(step.nodes) for step in report.steps) == inputs + 1
        assert "$" not in report.steps[-1].text


def test_conditionals_procedures_and_cursors():
    branches = (tag(it, tag("Statements", statement(scan(it)))) for it in ("Then", "Else"))
    conditional = tag(
        "StmtCond",
        tag("Condition", tag("QueryPlan", scan("test"))),
        *branches,
        StatementText="IF x",
    )
    procedure = tag("StoredProc", tag("Statements", statement(scan("inside"))), ProcName="p;1")
    fetch = tag("Operation", tag("QueryPlan", scan("fetched")), OperationType="FetchQuery")
    plans = read(
        batch(
            conditional, tag("StmtSimple", procedure), tag("StmtCursor", tag("CursorPlan", fetch))
        )
    )
    assert [(plan.root.relation_name, *about(plan)) for plan in plans] == [
        ("test",),
        ("Then", 'It runs only if the test of "IF x" holds.'),
        ("Else", 'It runs only if the test of "IF x" does not hold.'),
        ("inside", "This statement is inside p."),
        ("fetched", "This plan runs for each fetch from the cursor."),
    ]


def test_a_batch_without_plans():
    (report,) = saved.narrate(batch(tag("StmtUseDb", StatementText="USE x", StatementType="USE")))
    assert report.summary == "SQL Server made no query plan for this statement."


def test_a_cut_off_document():
    (report,) = saved.narrate(EVERYTHING[: EVERYTHING.index("pk_c")])
    assert "cut off" in report.summary


def test_an_offset():
    counts = scalar("OffsetExpression", "(20)"), scalar("TopExpression", "(10)")
    told = steps(operator("Top", tag("Top", *counts, scan("a"))), Options(costs=False))
    assert told[-1] == "Of them, skip the first 20 and keep the next 10 (top)."


def test_a_remote_query():
    own = tag("RemoteQuery", RemoteSource="srv", RemoteQuery="SELECT 1")
    assert steps(operator("Remote Query", own), Options(costs=False)) == [
        "Have srv run a query (remote query). The source is sent this query: SELECT 1"
    ]


def test_a_sort_by_keys_in_both_directions():
    keys = [tag("OrderByColumn", column("a", it), Ascending=int(it == "x")) for it in "xy"]
    told = steps(
        operator("Sort", tag("Sort", tag("OrderBy", *keys), scan("a"))), Options(costs=False)
    )
    assert told[-1] == "Sort them by x, then y (highest first)."
