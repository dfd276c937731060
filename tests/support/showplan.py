"""Small showplan documents, laid out as SQL Server's schema has them."""

from xml.sax.saxutils import quoteattr

NAMESPACE = "http://schemas.microsoft.com/sqlserver/2004/07/showplan"


def tag(name, *children, **attributes):
    listed = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return (
        f"<{name}{listed}>\n{''.join(children)}</{name}>\n" if children else f"<{name}{listed}/>\n"
    )


def column(table, name):
    return tag(
        "ColumnReference", Database="[shop]", Schema="[dbo]", Table=f"[{table}]", Column=name
    )


def scalar(holder, text):
    return tag(holder, tag("ScalarOperator", ScalarString=text))


def table(name, index=None):
    named = {"Index": f"[{index}]"} if index else {}
    return tag("Object", Database="[shop]", Schema="[dbo]", Table=f"[{name}]", **named)


def ran(*threads, mode="Row"):
    """Each thread is (rows, executions, milliseconds)."""
    counters = [
        tag(
            "RunTimeCountersPerThread",
            Thread=number + (len(threads) > 1),
            ActualRows=rows,
            ActualExecutions=executions,
            ActualElapsedms=elapsed,
            ActualExecutionMode=mode,
        )
        for number, (rows, executions, elapsed) in enumerate(threads)
    ]
    return tag("RunTimeInformation", *counters)


def operator(physical, *children, logical=None, rows=10):
    return tag(
        "RelOp", *children, PhysicalOp=physical, LogicalOp=logical or physical, EstimateRows=rows
    )


def scan(name, *extras, where=None):
    test = [scalar("Predicate", where)] if where else []
    return operator("Table Scan", *extras, tag("TableScan", table(name), *test))


def seek(name, key, value, *extras, **attributes):
    bound = tag("RangeColumns", column(name, key)), scalar("RangeExpressions", value)
    keys = tag("SeekPredicateNew", tag("SeekKeys", tag("Prefix", *bound, ScanType="EQ")))
    own = tag("IndexScan", table(name, f"pk_{name}"), tag("SeekPredicates", keys), **attributes)
    return operator("Clustered Index Seek", *extras, own, rows=1)


def hash_join(logical, build, probe, *extras):
    keys = tag("HashKeysBuild", column("a", "id")), tag("HashKeysProbe", column("b", "a_id"))
    residual = scalar("ProbeResidual", "[shop].[dbo].[a].[id]=[shop].[dbo].[b].[a_id]")
    return operator(
        "Hash Match", *extras, tag("Hash", *keys, residual, build, probe), logical=logical
    )


def statement(*contents, text="SELECT 1", kind="SELECT"):
    return tag("StmtSimple", tag("QueryPlan", *contents), StatementText=text, StatementType=kind)


def batch(*statements):
    inside = tag("BatchSequence", tag("Batch", tag("Statements", *statements)))
    return '<?xml version="1.0" encoding="utf-16"?>\n' + tag("ShowPlanXML", inside, xmlns=NAMESPACE)


def missing_index(name, impact=90, **usages):
    groups = [
        tag("ColumnGroup", *(tag("Column", Name=it) for it in names), Usage=usage.upper())
        for usage, names in usages.items()
    ]
    index = tag("MissingIndex", *groups, Database="[shop]", Schema="[dbo]", Table=name)
    return tag("MissingIndexes", tag("MissingIndexGroup", index, Impact=impact))


SPILL = tag(
    "Warnings", tag("SpillToTempDb", SpillLevel=1), tag("HashSpillDetails", WritesToTempDb=256)
)
LOOP = operator(
    "Nested Loops",
    ran((30, 1, 40), (10, 1, 50)),
    tag(
        "NestedLoops",
        scan("b", ran((60, 1, 9), (40, 1, 10)), where="[shop].[dbo].[b].[kind]=(3)"),
        seek("c", "id", "[shop].[dbo].[b].[c_id]", ran((30, 60, 20), (10, 40, 30))),
    ),
    logical="Inner Join",
)
JOIN = hash_join("Left Outer Join", scan("a", ran((7, 1, 5))), LOOP, SPILL, ran((42, 1, 60)))
EVERYTHING = batch(
    statement(
        tag("QueryTimeStats", ElapsedTime=62), missing_index("[b]", equality=["[kind]"]), JOIN
    )
)
