"""A hybrid query gives what ordinary SQL gives on documents that were extracted beforehand."""

import json
import re

import psycopg2
import pytest

TABLES = """
    INSERT INTO incidents VALUES (6, 2, 'search'), (7, NULL, NULL), (8, 3, 'login');
    INSERT INTO reports VALUES (6, NULL), (7, ''), (1, 'A deadlock took login down.');
    CREATE TABLE causes (cause text, team text);
    INSERT INTO causes VALUES ('full disk', 'storage'), ('memory leak', 'runtime'), ('flood', 'x');
    CREATE TABLE notes (id integer, "Odd ""one" text, body text, cause text);
    INSERT INTO notes
    VALUES (1, 'a', 'A deadlock took login down.', NULL), (2, 'b', NULL, 'typed in');
    CREATE SCHEMA plain;
    CREATE TABLE plain.reports AS SELECT reports.*, found.* FROM reports,
        jsonb_to_record(lantern.extract('reports', body))
        AS found (service text, cause text, downtime text);
    CREATE TABLE plain.notes AS
    SELECT id, "Odd ""one", body, coalesce(notes.cause, found.cause) AS cause,
        found.service, found.downtime FROM notes,
        jsonb_to_record(lantern.extract('reports', body))
        AS found (service text, cause text, downtime text);
"""
JOIN = "FROM incidents i HYBRID JOIN reports r ON r.incident_id = i.id"
LEFT = JOIN.replace("HYBRID", "LEFT HYBRID")

QUERIES = [
    f"SELECT i.id, r.cause {JOIN}",
    f"SELECT * {JOIN}",
    f"SELECT r.*, i.severity * 2 {JOIN}",
    f"SELECT DISTINCT * {LEFT}",
    f"SELECT count(*) {JOIN}",
    f"SELECT to_jsonb(r), to_jsonb(i.*), r IS NULL {LEFT}",
    f"SELECT count(r), count(r.*), count(r.cause), count(*) {LEFT}",
    f"SELECT id, cause {JOIN} WHERE severity = 1 AND cause = 'full disk'",
    f"SELECT id {JOIN} WHERE severity = 3 OR cause = 'full disk' AND id > 1",
    f"SELECT id {JOIN} WHERE (id BETWEEN 1 AND 3 AND (cause IS NOT NULL AND id <> 2))",
    f"SELECT id {JOIN} WHERE CASE WHEN id > 1 AND id < 5 THEN true END AND NOT cause = 'x'",
    f"SELECT id {JOIN} WHERE (id, cause) = (1, 'full disk') AND ARRAY[id > 0 AND true] = '{{t}}'",
    f"SELECT id {JOIN} AND r.cause LIKE 'full%' AND i.id > 1",
    f"SELECT id, i.service IS DISTINCT FROM r.service {JOIN}",
    f"SELECT id {LEFT} AND r.body LIKE 'A%' WHERE r.incident_id IS NULL",
    f"SELECT r.cause, count(*) AS n {JOIN} GROUP BY r.cause HAVING count(*) > 0 ORDER BY n, 1",
    f"SELECT mode() WITHIN GROUP (ORDER BY cause), count(*) FILTER (WHERE cause > 'a') {JOIN}",
    f"SELECT id, rank() OVER w {JOIN} WINDOW w AS (ORDER BY cause)",
    f"SELECT DISTINCT ON (cause) cause, id {JOIN} ORDER BY cause, id DESC",
    f"SELECT id, cause {JOIN} WHERE id > 1 ORDER BY i.id DESC NULLS LAST LIMIT 3 OFFSET 1",
    f"SELECT cause AS id {JOIN} ORDER BY id FETCH FIRST 2 ROWS ONLY",
    f"SELECT id, team {JOIN} JOIN causes c ON c.cause = r.cause WHERE team <> 'x' AND id < 3",
    f"SELECT * {JOIN} LEFT JOIN causes USING (cause)",
    f"SELECT id, team {JOIN} RIGHT JOIN causes c ON c.cause = r.cause WHERE id IS NULL",
    f"SELECT id, team {JOIN}, causes c WHERE c.cause = r.cause",
    f"SELECT i.id, r.cause {JOIN}, incidents j WHERE j.id = i.id + 1 AND j.severity = 1",
    f"SELECT id, word {JOIN}, regexp_split_to_table(r.cause, ' ') AS word",
    f"SELECT id, n {JOIN} CROSS JOIN LATERAL (SELECT length(r.cause) AS n) AS l WHERE n > 9",
    f"SELECT id {JOIN} WHERE EXISTS (SELECT FROM causes c WHERE c.cause = r.cause)",
    f"SELECT id {JOIN} WHERE id IN (SELECT id FROM notes)",
    f"SELECT i.id, r.cause, n.cause {JOIN} HYBRID JOIN notes n ON n.id = i.id",
    f"SELECT i.id, n.cause {JOIN} JOIN causes c ON c.cause = r.cause"
    " HYBRID JOIN notes n USING (id)",
    f"SELECT (SELECT max(cause) {JOIN} WHERE i.severity = outside.id) FROM notes AS outside",
    f"SELECT team FROM causes WHERE cause IN (SELECT r.cause {JOIN})",
    f"WITH a AS (SELECT * FROM incidents),"
    f" b AS (SELECT id, cause {JOIN.replace('incidents', 'a')}) TABLE b",
    f"SELECT cause {JOIN} EXCEPT SELECT cause FROM causes UNION ALL (SELECT downtime {JOIN})",
    "SELECT id, cause FROM incidents i HYBRID FULL OUTER JOIN reports ON incident_id = id + 3",
    "SELECT * FROM incidents HYBRID LEFT JOIN notes USING (id) WHERE id < 4",
    "SELECT * FROM public.notes LEFT JOIN causes USING (cause)"
    " HYBRID JOIN reports ON incident_id = id",
    "SELECT id, r.cause FROM incidents i RIGHT JOIN generate_series(0, 2) n ON n = id"
    " HYBRID JOIN reports r ON incident_id = n + 1",
    "SELECT * FROM causes c, incidents HYBRID JOIN notes USING (id)",
    "SELECT * FROM causes HYBRID JOIN reports USING (cause) WHERE incident_id > 1",
    "SELECT team, body FROM causes c LEFT HYBRID JOIN reports r"
    " ON r.cause = c.cause AND incident_id = 1",
    "SELECT team FROM causes c LEFT HYBRID JOIN reports r ON r.cause = c.cause WHERE body IS NULL",
    "SELECT n, cause FROM generate_series(1, 3) AS g (n) HYBRID JOIN reports ON incident_id = n",
    "SELECT x, cause FROM (VALUES (1), (1)) v (x) HYBRID JOIN (TABLE reports) r ON incident_id = x",
    'SELECT "Odd ""one", "I".ID, Cause FROM incidents "I" hybrid Join notes N on n.id = "I".id',
    f"""SELECT /* a /* b */ HYBRID JOIN */ $x$ HYBRID UNION; $x$ || E'\\' (' || 1e2 AS "from", -- c
        date_part('year', date '2020-01-01'), 2 ^ 3, '{{"a": 1}}'::jsonb #>> '{{a}}' AS order, cause
        {JOIN} -- d""",
    "SELECT 1 AS hybrid, hybrid.id FROM incidents AS hybrid JOIN notes USING (id)",
]


@pytest.fixture(scope="module", autouse=True)
def tables(shared):
    shared.execute(TABLES)


def hybrid(session, query, model="reports"):
    return session.column("SELECT lantern.hybrid(%s, %s)", query, model)


def in_order(rows, query):
    return rows if re.search(r"ORDER BY [^()]*$", query) else sorted(rows, key=repr)


@pytest.mark.parametrize("query", QUERIES)
def test_a_join_equals_one_with_the_extracted_table(incidents, query):
    got = incidents.rows(incidents.value("SELECT lantern.hybrid_sql(%s, 'reports')", query))
    names = [column.name for column in incidents.cursor.description]
    incidents.execute("SET LOCAL search_path = plain, public")
    wanted = incidents.rows(re.sub(r"(?i)(?<!\*/ )(?<!\$ )(?<!AS )hybrid (?=\w)", "", query))
    assert wanted
    assert in_order(got, query) == in_order(wanted, query)
    assert names == [column.name for column in incidents.cursor.description]


def test_rows_come_as_objects_that_lose_no_column(incidents):
    query = f"SELECT i.id, r.cause, i.id + 1 AS id, 5 AS result {JOIN} WHERE id = 2; -- done"
    assert hybrid(incidents, query, None) == [
        {"id": 2, "cause": "memory leak", "id (2)": 3, "result": 5}
    ]


def test_a_stored_value_wins_over_the_text(incidents):
    query = "SELECT n.cause FROM incidents HYBRID JOIN notes n USING (id) ORDER BY id"
    assert hybrid(incidents, query) == [{"cause": "deadlock"}, {"cause": "typed in"}]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        (
            "SELECT cause FROM causes HYBRID UNION SELECT cause FROM reports WHERE incident_id < 4",
            4,
        ),
        (
            "SELECT cause FROM causes HYBRID UNION ALL"
            " SELECT cause FROM reports WHERE incident_id < 4",
            7,
        ),
        (
            "SELECT 'x' HYBRID UNION"
            " (SELECT cause FROM reports WHERE cause = 'deadlock') ORDER BY 1",
            2,
        ),
        ("SELECT 'x' HYBRID UNION SELECT cause FROM notes HYBRID UNION SELECT cause FROM mails", 4),
        ("SELECT * FROM causes HYBRID UNION mails", 5),
        ("SELECT * FROM causes c HYBRID UNION ALL (TABLE mails) m WHERE c.team IS NULL", 2),
        ("SELECT * FROM notes n JOIN causes c HYBRID UNION mails ON c.cause = 'deadlock'", 2),
    ],
)
def test_a_union_adds_a_row_for_each_document(incidents, query, rows):
    assert len(hybrid(incidents, query)) == rows


def test_a_document_fills_the_columns_of_its_new_row(incidents):
    incidents.execute("ALTER TABLE mails ADD id bigint DEFAULT 100")
    query = "SELECT * FROM incidents HYBRID UNION mails WHERE id > 7 ORDER BY id, service"
    assert hybrid(incidents, query) == [
        {"id": 8, "severity": 3, "service": "login"},
        {"id": 100, "severity": None, "service": "billing"},
        {"id": 100, "severity": None, "service": "search"},
    ]


def extracted_rows(session, query):
    """How many rows the extraction gave."""
    sql = session.value("SELECT lantern.hybrid_sql(%s, 'reports')", query)
    nodes = [session.explain_json("ANALYZE, VERBOSE", sql)["Plan"]]
    for node in nodes:
        nodes += node.get("Plans", [])
    windows = [node for node in nodes if node["Node Type"] == "WindowAgg"]
    return sum(node["Actual Rows"] * node["Actual Loops"] for node in windows)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        (f"SELECT cause {JOIN} WHERE severity = 3 AND cause > ''", 1),
        (
            f"SELECT cause {JOIN} JOIN notes n ON n.id = i.id WHERE n.id = 2".replace(
                "cause", "r.cause"
            ),
            1,
        ),
        (f"SELECT count(*) {JOIN}", 0),
        (f"SELECT cause {JOIN} ORDER BY id DESC LIMIT 2", 2),
        ("SELECT team FROM causes HYBRID JOIN reports USING (cause) WHERE incident_id < 3", 3),
        ("SELECT service FROM incidents HYBRID UNION notes WHERE id = 1", 2),
    ],
)
def test_only_the_rows_that_matter_are_extracted(shared, query, rows):
    assert extracted_rows(shared, query) == rows


def test_an_ordinary_filter_runs_once_for_a_row(incidents):
    incidents.execute("CREATE SEQUENCE calls")
    query = f"SELECT cause {JOIN} WHERE nextval('calls') % 2 = 0"
    assert len(hybrid(incidents, query)) == incidents.value("SELECT count(*) FROM reports") / 2


def test_many_rows_go_in_few_batches_and_keep_their_own_answers(incidents):
    before = incidents.value("SELECT requests FROM lantern.status()")
    query = """SELECT n % 9 AS id, cause FROM generate_series(1, 900) n
               LEFT HYBRID JOIN reports r ON r.incident_id = n % 9"""
    got = {json.dumps(row) for row in hybrid(incidents, query)}
    assert incidents.value("SELECT requests FROM lantern.status()") - before < 20
    wanted = (
        "SELECT n, cause FROM generate_series(0, 8) n LEFT JOIN plain.reports ON incident_id = n"
    )
    assert got == {json.dumps({"id": n, "cause": cause}) for n, cause in incidents.rows(wanted)}


@pytest.mark.parametrize(
    ("query", "code", "words"),
    [
        (f"SELECT r.colour {JOIN}", "42703", 'extracts "service", "cause", "downtime"'),
        (f"SELECT 1 {JOIN} WHERE colour = 'red'", "42703", '"downtime"'),
        ("SELECT 1 FROM incidents HYBRID UNION mails", "42704", 'The text models are "reports".'),
        ("SELECT 1 FROM incidents HYBRID JOIN nothing ON true", "42P01", '"nothing"'),
        ("SELECT 1 FROM (SELECT 1) t HYBRID UNION reports", "42703", "no column for an attribute"),
        (
            "SELECT 1 FROM notes HYBRID JOIN (SELECT '' a, '' b) reports ON true",
            "42702",
            "text_column",
        ),
        (f"SELECT 1 {LEFT} AND r.cause = 'x'", "0A000", "in WHERE"),
        ("SELECT 1 FROM incidents NATURAL HYBRID JOIN reports", "0A000", "USING"),
        (
            "SELECT FROM notes JOIN incidents USING (id) RIGHT HYBRID JOIN reports ON true",
            "0A000",
            "USING",
        ),
        ("SELECT 1 FROM incidents HYBRID JOIN reports", "42601", "ON or USING"),
        (
            "SELECT 1 FROM incidents WHERE id = 1 HYBRID UNION reports",
            "42601",
            "cannot stand there",
        ),
        (f"SELECT 1 {JOIN}; DROP TABLE notes", "42601", "single statement"),
        ("SELECT 1) AS x; DROP TABLE notes; SELECT (1", "42601", "closes nothing"),
        ("COMMIT", "42601", "must be a SELECT"),
        ("", "42601", "must be a SELECT"),
        ("SELECT 'never closed", "42601", "never ends"),
        ("WITH gone AS (DELETE FROM notes RETURNING id) TABLE gone", "0A000", "changes no table"),
        (f"SELECT cause INTO copy {JOIN}", "0A000", "changes no table"),
        ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "54001", "too deeply"),
        (None, "22004", "null"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_mistake_is_named(incidents, query, code, words):
    with pytest.raises(psycopg2.Error) as raised:
        hybrid(incidents, query, None)
    assert (raised.value.pgcode, words in str(raised.value)) == (code, True), str(raised.value)


def test_the_column_of_texts_can_be_named(incidents):
    incidents.execute(
        "ALTER TABLE reports RENAME body TO story; ALTER TABLE reports ADD author text"
    )
    query = f"SELECT cause {JOIN} WHERE id = 2"
    found = incidents.column("SELECT lantern.hybrid(%s, text_column => 'story')", query)
    assert found == [{"cause": "memory leak"}]


def test_it_needs_no_right_to_write(incidents):
    incidents.execute("SET LOCAL transaction_read_only = on")
    assert hybrid(incidents, f"SELECT cause {JOIN} WHERE id = 2") == [{"cause": "memory leak"}]


def test_it_runs_with_the_callers_privileges_and_row_security(incidents):
    role = incidents.create_role()
    incidents.execute(f"""
        GRANT SELECT ON labelled, reports TO {role}; GRANT SELECT (id) ON incidents TO {role};
        ALTER TABLE reports ENABLE ROW LEVEL SECURITY;
        CREATE POLICY second ON reports USING (incident_id = 2);
        SET LOCAL ROLE {role}""")
    assert hybrid(incidents, f"SELECT id, cause {JOIN}") == [{"id": 2, "cause": "memory leak"}]
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        hybrid(incidents, f"SELECT severity, cause {JOIN}")
