"""What the extension tells the worker beside the plan, seen through a worker that echoes it."""

import json

import pytest

ECHO = """
import msgspec
from lantern.server.explain import decode_request

def echo(backend, extras, request, explained):
    (printed,) = decode_request(request).plans
    return msgspec.json.encode([
        {"type": node.node_type, "table": node.relation_name, **msgspec.to_builtins(node.facts)}
        for node in printed.with_facts().root.walk()
    ])

services.explain = echo
"""


@pytest.fixture(scope="module", autouse=True)
def echoing(run_worker):
    run_worker(ECHO)


@pytest.fixture
def facts(own):
    own.execute("""
        CREATE TABLE t AS SELECT g AS id, g % 10 AS kind, 0 AS "Odd Name"
            FROM generate_series(1, 100) g;
        ALTER TABLE t ADD PRIMARY KEY (id);
        ANALYZE t""")

    def of(node_type, query, analyze=False):
        nodes = json.loads(own.explain(f"NARRATE, ANALYZE {analyze}", query)[0])
        return [node for node in nodes if node_type in (node["type"], "*")]

    return of


def test_counters_are_exact_where_explain_rounds(facts):
    query = """SELECT (SELECT count(*) FROM t WHERE id = g AND kind = 1)
               FROM generate_series(1, 97) g"""
    (scan,) = [node for node in facts("*", query, analyze=True) if node["table"]]
    assert scan["rows"] == 10
    assert scan["removed_by_filter"] in (87, 97 * 100 - 10)  # By index, or by reading it all.
    assert scan["time"] > 0


def test_a_join_counts_its_two_filters_apart(facts):
    query = """SELECT * FROM t a LEFT JOIN t b ON a.id + b.id < 4
               WHERE coalesce(b.id, a.id) < 50"""
    (join,) = facts("Nested Loop", query, analyze=True)
    assert (join["removed_by_join_filter"], join["removed_by_filter"]) == (9997, 51)


def test_a_recheck_is_not_a_filter(own, facts):
    own.execute("CREATE INDEX ON t USING brin (kind); SET enable_seqscan = off")
    (scan,) = facts("Bitmap Heap Scan", "SELECT * FROM t WHERE kind = 1 AND id + 0 > 50", True)
    assert (scan["rows"], scan["removed_by_filter"], scan["removed_by_recheck"]) == (5, 5, 90)


def test_nothing_is_counted_without_analyze(facts):
    (scan,) = facts("Seq Scan", "TABLE t")
    assert scan["rows"] is scan["time"] is scan["parent"] is None


def test_partitions_name_the_table_of_the_query(own, facts):
    own.execute("""
        CREATE TABLE events (day int, kind int) PARTITION BY LIST (day);
        CREATE TABLE e1 PARTITION OF events FOR VALUES IN (1);
        CREATE TABLE e2 PARTITION OF events FOR VALUES IN (2) PARTITION BY LIST (kind);
        CREATE TABLE e2a PARTITION OF e2 FOR VALUES IN (1);
        CREATE TABLE e2b PARTITION OF e2 FOR VALUES IN (2)""")
    parent = {"schema": "public", "name": "events", "alias": "e", "partitioned": True, "members": 3}
    for query, scans in {"": 3, "WHERE day = 1": 1, "UNION ALL SELECT id, kind FROM t": 3}.items():
        found = facts("Seq Scan", f"SELECT * FROM events e {query}")
        assert [scan["parent"] for scan in found if scan["table"] != "t"] == [parent] * scans
    assert facts("Seq Scan", "TABLE e1")[0]["parent"] is None
    twice = facts("Seq Scan", "SELECT * FROM events WHERE kind NOT IN (SELECT kind FROM events)")
    assert len({scan["parent"]["alias"] for scan in twice}) == 2


def test_inheritance_counts_the_parent_itself(own, facts):
    own.execute("CREATE TABLE child () INHERITS (t)")
    parents = [scan["parent"] for scan in facts("Seq Scan", "TABLE t")]
    assert [(p["name"], p["partitioned"], p["members"]) for p in parents] == [("t", False, 2)] * 2


@pytest.mark.parametrize(
    ("condition", "link", "correlated", "hashed"),
    [
        ("id = (SELECT sum(kind) FROM t)", "expr", False, False),
        ("id = (SELECT sum(kind) FROM t i WHERE i.kind = o.kind)", "expr", True, False),
        ("id NOT IN (SELECT kind FROM t)", "any", False, True),
        ("id > ALL (SELECT kind FROM t)", "all", False, False),
        ("id = 1 OR EXISTS (SELECT FROM t i WHERE i.id < o.kind)", "exists", True, False),
        ("ARRAY[id] = ARRAY(SELECT kind FROM t)", "array", False, False),
        ("(id, kind) < (SELECT id, kind FROM t i WHERE i.id = o.kind)", "rowcompare", True, False),
    ],
)
def test_subqueries(facts, condition, link, correlated, hashed):
    nodes = facts("*", f"SELECT * FROM t o WHERE {condition}")
    (found,) = [node["subquery"] for node in nodes if node["subquery"]]
    assert (found["link"], found["correlated"], found["hashed"]) == (link, correlated, hashed)


def test_the_comparison_is_sent_where_explain_omits_it(own, facts):
    found = facts("*", "SELECT * FROM t o WHERE id > ALL (SELECT kind FROM t)")[1]["subquery"]
    expected = ("(o.id > $0)", ["$0"]) if own.major < 17 else (None, [])
    assert (found["test"], found["outputs"]) == expected


@pytest.mark.parametrize(
    ("clause", "analyze", "expected"),
    [
        ("LIMIT 2 + 3 OFFSET 7", False, ("5", "7", False)),
        ("LIMIT 0 OFFSET 0", False, ("0", None, False)),
        ("LIMIT ALL OFFSET 7", False, (None, "7", False)),
        ("FETCH FIRST 3 ROWS WITH TIES", False, ("3", None, True)),
        ("LIMIT pg_backend_pid()", False, ("pg_backend_pid()", None, False)),
        ("LIMIT (SELECT 4) OFFSET (SELECT 2)", True, ("4", "2", False)),
        ("LIMIT (SELECT NULL::int)", True, (None, None, False)),
    ],
)
def test_limits(facts, clause, analyze, expected):
    (limit,) = facts("Limit", f"SELECT * FROM t ORDER BY kind {clause}", analyze)
    assert (limit["limit"], limit["offset"], limit["with_ties"]) == expected


def test_a_limit_that_varies_stays_an_expression(facts):
    (limit,) = facts("Limit", "SELECT * FROM t o, LATERAL (TABLE t LIMIT o.kind) i", analyze=True)
    assert limit["limit"] == "o.kind"


def test_a_view_does_not_give_away_the_value_of_its_limit(own, facts):
    own.execute("CREATE TABLE secret AS SELECT 987654 AS n")
    own.execute("CREATE VIEW some_rows AS TABLE t LIMIT (TABLE secret)")
    (limit,) = facts("Limit", "TABLE some_rows", analyze=True)
    assert "987654" not in limit["limit"]


def test_keys(facts):
    (unique,) = facts("Unique", "SELECT DISTINCT ON (kind) * FROM t ORDER BY kind, id")
    assert unique["keys"] == ["t.kind"]
    query = "SELECT rank() OVER (PARTITION BY kind ORDER BY id DESC) FROM t"
    (window,) = facts("WindowAgg", query)
    assert (window["keys"], window["order"]) == (["t.kind"], ["t.id"])


@pytest.mark.parametrize(("union", "expected"), [("UNION", False), ("UNION ALL", True)])
def test_recursion(facts, union, expected):
    query = f"WITH RECURSIVE r(n) AS (SELECT 1 {union} SELECT n + 1 FROM r WHERE n < 3) TABLE r"
    (node,) = facts("Recursive Union", query)
    assert (node["union_all"], node["subquery"]["link"]) == (expected, "cte")


@pytest.mark.parametrize(
    "clause",
    [
        "FOR UPDATE SKIP LOCKED",
        "FOR KEY SHARE NOWAIT",
        "FOR NO KEY UPDATE OF a",
        "FOR UPDATE OF a FOR SHARE OF b",
    ],
)
def test_locks(facts, clause):
    (node,) = facts("LockRows", f"SELECT * FROM t a JOIN t b USING (id) {clause}")
    assert node["lock"] == clause


@pytest.mark.parametrize(
    ("statement", "columns", "actions", "written"),
    [
        ('UPDATE t SET "Odd Name" = 1, kind = 2 WHERE id < 4', ["kind", '"Odd Name"'], [], 3),
        ("INSERT INTO t VALUES (1), (101) ON CONFLICT DO NOTHING", [], [], 1),
        ("INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET kind = 0", ["kind"], [], 1),
        ("WITH gone AS (DELETE FROM t RETURNING id) TABLE gone", [], [], None),
        (
            """MERGE INTO t USING generate_series(99, 101) g ON id = g
               WHEN MATCHED AND g = 99 THEN DO NOTHING
               WHEN MATCHED THEN UPDATE SET kind = 0 WHEN NOT MATCHED THEN INSERT VALUES (g)""",
            ["kind"],
            ["update", "insert"],
            2,
        ),
    ],
)
def test_writes(facts, statement, columns, actions, written):
    (node,) = facts("ModifyTable", statement, analyze=True)
    assert (node["columns"], node["actions"], node["written"]) == (columns, actions, written)


def test_assigned_columns_of_a_partition_with_another_column_order(own, facts):
    own.execute("""
        CREATE TABLE p (a int, b int) PARTITION BY LIST (a);
        CREATE TABLE p1 (b int, a int);
        ALTER TABLE p ATTACH PARTITION p1 FOR VALUES IN (1)""")
    assert facts("ModifyTable", "UPDATE p SET b = 1")[0]["columns"] == ["b"]
    assert facts("ModifyTable", "UPDATE p SET b = 1 WHERE false")[0]["columns"] == ["b"]


def test_create_table_as(facts):
    top, below = facts("*", 'CREATE TABLE public."Copy" AS TABLE t ORDER BY kind')
    assert (top["creates"], below["creates"]) == ('public."Copy"', None)


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT kind FROM t GROUP BY ROLLUP (kind) HAVING sum(id) > ALL (SELECT id FROM t)",
        "SELECT sum((id IN (SELECT kind FROM t))::int) FROM t",
        "SELECT rank() OVER (ORDER BY id IN (SELECT kind FROM t)) NOT IN (SELECT id FROM t) FROM t",
        "VALUES (1 IN (SELECT id FROM t)), (2 > ALL (SELECT kind FROM t))",
        "SELECT * FROM t o, LATERAL (VALUES (o.id IN (SELECT kind FROM t)), (false)) v",
        "SELECT * FROM t a JOIN t b ON (a.id IN (SELECT kind FROM t))::int"
        " = (b.id = ANY (SELECT 1))::int",
        "SELECT * FROM t o, LATERAL"
        " (SELECT id FROM t WHERE id = (o.id IN (SELECT kind FROM t))::int LIMIT 1) i",
        "SELECT * FROM t o, generate_series(1, (o.id IN (SELECT kind FROM t))::int)",
        "SELECT * FROM t LIMIT (1 IN (SELECT kind FROM t))::int",
        "SELECT * FROM t WHERE (id NOT IN (SELECT kind FROM t)) NOT IN (SELECT id > 1 FROM t)",
        "SELECT * FROM p WHERE b NOT IN (SELECT kind FROM t) AND a = (SELECT 1)",
        "SELECT * FROM p WHERE a = length(current_user) + 100",
        "SELECT DISTINCT ON (b) * FROM p ORDER BY b LIMIT 1",
        "SELECT * FROM p FOR UPDATE",
        "SELECT id FROM t UNION SELECT a FROM p EXCEPT SELECT 1 ORDER BY 1",
        "SELECT DISTINCT 1 FROM t",
        "SELECT min(id), max(id) FROM t",
        "UPDATE t SET (id, kind) = (SELECT -t.id, 2) RETURNING id IN (SELECT kind FROM t)",
        "UPDATE p SET b = 1 WHERE a = length(current_user) + 100",
        "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET kind = 1"
        " WHERE excluded.id IN (SELECT kind FROM t)",
        "MERGE INTO p USING t ON a = id WHEN MATCHED AND b IN (SELECT kind FROM t) THEN DELETE",
    ],
)
@pytest.mark.parametrize("parallel", ["off", "regress"])
def test_every_printed_node_gets_its_facts(own, facts, statement, parallel):
    own.execute(f"""
        CREATE TABLE p (a int, b int) PARTITION BY LIST (a);
        CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
        CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2);
        SET {"force_parallel_mode" if own.major < 16 else "debug_parallel_query"} = {parallel}""")
    printed = json.dumps(own.explain_json("", statement)).count('"Node Type"')
    assert len(facts("*", statement)) == len(facts("*", statement, analyze=True)) == printed
