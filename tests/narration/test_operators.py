"""Operators that the golden files cannot hold, and how the store shapes a narration."""

from msgspec.structs import replace

from lantern.pipeline import narrate
from lantern.plan.tree import Node, Plan
from lantern.poem.store import BUILTIN, Operator, Store
from lantern.render.text import lines
from lantern.render.wrapping import wrap
from lantern.report import Options


def scan(name, **fields):
    return Node("Seq Scan", relation_name=name, alias=name, **fields)


def left_join():
    table = Node("Hash", plans=[scan("b")])
    return Node("Hash Join", [scan("a"), table], join_type="Left", hash_cond="(a.x = b.y)")


def steps(root, store=BUILTIN):
    return [step.text for step in narrate(Plan(root), Options(), store=store).steps]


def edited(name, **changes):
    return Store([("pg", name, replace(BUILTIN.operators("pg")[name], **changes))])


def test_a_transition_table(db):
    db.execute(
        """CREATE TABLE t (n int); CREATE TABLE told (line text);
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE line text; BEGIN
          FOR line IN EXPLAIN (NARRATE rule, COSTS off) SELECT * FROM fresh WHERE n > 1 LOOP
            INSERT INTO told VALUES (line);
          END LOOP; RETURN NULL; END $$;
        CREATE TRIGGER tell AFTER INSERT ON t REFERENCING NEW TABLE fresh EXECUTE FUNCTION tell();
        INSERT INTO t VALUES (1)"""
    )
    expected = "Read rows that the server holds under a name, such as a trigger's transition table"
    assert expected in " ".join(db.column("TABLE told"))


def test_a_custom_scan_names_its_provider_until_it_has_wording():
    def custom():
        return Node(
            "Custom Scan", custom_plan_provider="Column Store", relation_name="t", alias="t"
        )

    assert steps(custom()) == ["Run an extension's own operator on t (custom scan, Column Store)."]
    store = Store([("pg", "columnstore", Operator("unary", user=("read $R1$ by column",)))])
    assert steps(custom(), store) == ["Read t by column (columnstore)."]


def test_an_unknown_operator_is_told_plainly_and_listed():
    root = Node("Quantum Join", [scan("a"), scan("b")], join_filter="(a.x > b.y)")
    report = narrate(Plan(root), Options())
    assert report.unknown_operators == ("Quantum Join",)
    assert report.steps[2].text == (
        "Run the operator Quantum Join on the rows of step 1 and the rows of step 2"
        " on condition a.x > b.y."
    )


def test_clustering_follows_the_stores_targets():
    assert steps(left_join(), edited("hash", targets=()))[2:] == [
        "Put them in a hash table.",
        "Look up each row of step 1 (a) in the hash table of step 3, matching a.x to b.y (hash left"
        " join). Also keep the rows of step 1 (a) that have no match, padded with NULLs.",
    ]


def test_a_users_description_loses_no_fact():
    assert steps(left_join(), edited("hashjoin", user=("zip up $R2$",)))[2] == (
        "Put the rows of step 2 in a hash table and zip up the rows of step 1"
        " on condition a.x = b.y (hash left join). Also keep the rows of step 1 (a) that have no"
        " match, padded with NULLs."
    )


def test_a_thousand_partitions_read_as_briefly_as_ten(db):
    db.execute("SET max_parallel_workers_per_gather = 0")
    told = {}
    for count in (10, 1000):
        db.execute(f"CREATE TABLE t{count} (n int, m int) PARTITION BY LIST (n)")
        db.execute(
            "".join(
                f"CREATE TABLE t{count}_{n} PARTITION OF t{count} FOR VALUES IN ({n});"
                for n in range(count)
            )
        )
        db.execute(f"INSERT INTO t{count} VALUES (7, 1)")
        query = f"SELECT * FROM t{count} WHERE m = 1"
        told[count] = db.explain_json("NARRATE rule, ANALYZE, TIMING off", query)["Lantern"][
            "Steps"
        ]
    assert [len(steps) for steps in told.values()] == [1, 1]
    assert told[1000][0]["Text"] == (
        "Read all 1,000 partitions of t1000 (t1000_0 to t1000_999), keeping rows where m = 1:"
        " 1 row, all from t1000_7."
    )


def test_a_rounded_average_is_multiplied_only_when_that_is_close():
    def told(rows):
        return steps(scan("t", actual_loops=66.0, actual_rows=rows))[0].partition(": ")[2]

    assert told(0.0) == "less than one row a run, on average, over 66 runs."
    assert told(1.0) == "about 1 row a run, over 66 runs."
    assert told(20.0) == "about 1,320 rows in all."


def test_a_literal_that_ends_in_a_space_is_not_split():
    text = "Group them by region, computing string_agg(name, ', ' ORDER BY name)."
    for width in range(44, len(text)):
        assert any("', '" in line for line in wrap(text, width)), width


def test_wide_characters_fit_the_width():
    report = narrate(Plan(scan("t", filter=f"(t.a = '{'漢字 ' * 40}'::text)")), Options())
    assert max(len(line) + line.count("漢") * 2 for line in lines(report, 40)) <= 40


def test_a_statements_own_parameter_is_never_taken_for_a_subquery(db):
    db.execute("CREATE TABLE t (a int, b int, c int); SET plan_cache_mode = force_generic_plan")
    db.execute("PREPARE q AS SELECT * FROM t WHERE a = (SELECT 1) AND b = (SELECT 2) AND c = $1")
    told = db.narrate("EXECUTE q(5)")
    assert "a = the result of step 1" in told
    assert "c = $1" in told


def test_an_aggregates_only_value_is_shown_though_it_is_long():
    long = f"sum({' || '.join(['t.some_column'] * 20)})"
    root = Node("Aggregate", [scan("t")], strategy="Plain", output=(long,))
    assert steps(root)[1].count("some_column") == 20
