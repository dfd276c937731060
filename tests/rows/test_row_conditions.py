"""Conditions on one column of few values, where the estimate must be the true count."""

import psycopg2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.rows import count, estimate, learn

THINGS = """
    CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
    CREATE DOMAIN grade AS int CHECK (VALUE < 10);
    CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE TABLE things AS
    SELECT nullif(g % 11, 10) - 3 AS n,
           9007199254740992 + g % 3 AS big,
           ('{1.0,1.00,2.5,NaN,Infinity,-0.1,NULL}'::numeric[])[1 + g % 7] AS price,
           ('{0.1,0.5,-Infinity,NaN}'::real[])[1 + g % 4] AS ratio,
           ('{t,f,f,NULL,t}'::boolean[])[1 + g % 5] AS flag,
           CASE WHEN g % 40 = 0 THEN 'infinity' ELSE date '2024-02-20' + g % 20 END AS day,
           timestamp '2024-03-01' + g % 48 * interval '1 hour' AS local,
           timestamptz '2024-03-01 00:00+00' + g % 48 * interval '1 hour' AS at,
           word COLLATE "C" AS bytes, word COLLATE "en-x-icu" AS english,
           word COLLATE caseless AS loose, word::varchar(9) AS short, word::char(9) AS padded,
           (enum_range(NULL::mood))[1 + g % 3] AS mood,
           (g % 6)::grade AS grade,
           md5((g % 4)::text)::uuid AS key,
           g % 2 AS "Odd ""name"" %s",
           NULL::int AS nothing,
           '{}'::jsonb AS document
    FROM generate_series(1, 600) g,
         LATERAL (SELECT (ARRAY['apple', 'Apple', 'Zebra', 'éclair', 'it''s', 'a,"b\\', '', 'NULL',
                                NULL])[1 + g % 9]) AS w (word)"""

EXACT = r"""
    true
    false
    n = 1 AND n = 2
    n = 2
    n = -3
    n = 99
    n <> 2
    2 < n
    n <= 2.5
    n > 1.5::float8
    n = '2'
    n = 1 + 1;
    n BETWEEN -1 AND 3 -- a comment
    n NOT BETWEEN -1 AND 3
    n BETWEEN SYMMETRIC 3 AND -1
    n IN (1, 2, 2, 50)
    n IN (1, NULL)
    n NOT IN (1, 2)
    n NOT IN (1, NULL)
    n = ANY ('{}')
    n <> ALL ('{}')
    n < ANY ('{0,3}')
    n = NULL
    n IS NULL
    n IS NOT NULL
    n IS DISTINCT FROM 2
    n IS NOT DISTINCT FROM 2
    n < 0 OR n IS NULL OR (n > 3 AND n <> 5)
    NOT (n > 2 OR n = 0)
    (n > 2) IS NOT TRUE
    things.n > 0 AND n < 4
    big = 9007199254740993
    price = 1
    price > 2.5
    price = 'NaN'
    price < 'Infinity'
    ratio = '0.1'
    ratio = 0.1
    ratio >= 0.5
    ratio IN ('0.1', 'NaN')
    flag
    NOT flag
    flag = false
    flag IS NOT FALSE
    flag IS UNKNOWN
    flag IN (true, false)
    flag > false
    day = '2024-02-29'
    day > '2024-03-01'
    day = 'infinity'
    day IN ('2024-02-21', '2024-03-02')
    day < timestamp '2024-03-01 12:00'
    day < current_date - 30
    day < date '2024-02-01' + interval '1 month'
    local >= date '2024-03-02'
    local < timestamptz '2024-03-01 12:30+00'
    at >= '2024-03-02'
    at >= date '2024-03-02'
    at BETWEEN '2024-03-01 05:00+02' AND date_trunc('day', now()) - interval '1 day'
    bytes = 'it''s'
    bytes = ''
    bytes = 'absent'
    bytes = 'collate'
    bytes IN ('a,"b\', 'NULL', 'éclair')
    bytes < 'b'
    english < 'b'
    english >= 'Apple'
    english BETWEEN 'e' AND 'f'
    english = 'APPLE'
    loose = 'APPLE'
    loose > 'APPLE'
    short IN ('apple', 'Zebra')
    short <> 'apple'
    short > 'b'
    padded = 'apple  '
    padded IN ('apple ', '')
    padded <= 'b'
    mood = 'glad'
    mood > 'sad'
    grade >= 4
    key = 'CFCD208495D565EF66E7DFF9F98764DA'
    key > 'c5000000-0000-0000-0000-000000000000'
    "Odd ""name"" %s" = 1
    nothing = 1
    nothing IS NULL
    nothing IS NULL AND n IS NULL AND n = 1
"""


@pytest.fixture(scope="module")
def things(module_db):
    module_db.require_icu()
    module_db.execute(THINGS)
    module_db.execute("SET TimeZone = 'Asia/Tokyo'")
    learn(module_db, "things")
    return module_db


def assert_exact(session, condition):
    assert estimate(session, "things", condition) == pytest.approx(
        count(session, "things", condition)
    )


@pytest.mark.parametrize("condition", [line.strip() for line in EXACT.strip().splitlines()])
def test_the_estimate_is_the_count(things, condition):
    assert_exact(things, condition)


@pytest.mark.parametrize(
    "setting",
    ["DateStyle = 'SQL, DMY'", "quote_all_identifiers = on", "search_path = public, lantern"],
)
def test_the_sessions_settings_hold(things, setting):
    session = things.connect()
    session.execute(f"SET {setting}")
    for condition in ("day < '01/03/2024'", "at > '01/03/2024 10:00'", "short < 'b'", "n > 1.5"):
        assert_exact(session, condition)


def test_a_database_in_another_encoding(new_cluster):
    session = new_cluster(initdb=("--encoding=LATIN1", "--locale=C")).connect()
    session.execute("CREATE EXTENSION lantern CASCADE; CREATE EXTENSION citext")
    session.execute("""CREATE TABLE cafés AS SELECT word AS "mot é", word::citext AS loose
                       FROM unnest('{été,thé,Thé,zèbre}'::text[]) AS word""")
    learn(session, "cafés")
    for condition in ("\"mot é\" = 'thé'", "\"mot é\" < 'à'", "loose = 'THé'", "loose > 'Thé'"):
        assert estimate(session, "cafés", condition) == count(session, "cafés", condition)


values = st.sampled_from(["-4", "-3", "0", "2", "2.5", "6", "NULL"])
tests = st.one_of(
    st.builds(
        "n {} {}".format, st.sampled_from(["=", "<>", "<", ">=", "IS DISTINCT FROM"]), values
    ),
    st.builds("n IN ({}, {})".format, values, values),
    st.just("n IS NULL"),
)
forms = ["({} AND {})", "({} OR {})", "NOT ({})", "({}) IS NOT FALSE", "({}) IS NULL"]
logic = st.recursive(
    tests, lambda it: st.builds(str.format, st.sampled_from(forms), it, it), max_leaves=6
)


@given(logic)
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
def test_logic_has_three_values(things, condition):
    assert_exact(things, condition)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("bytes LIKE 'a%'", "operator LIKE"),
        ("n = 1 OR flag", "several columns"),
        ("n < grade", "several columns"),
        ("n + 1 = 2", "an expression"),
        ("lower(bytes) = 'a'", "an expression"),
        ("price::int = 2", "an expression"),
        ("short::varchar(1) = 'a'", "an expression"),
        ("at::date = '2024-03-01'", "an expression"),
        ("n > random()", "other than a constant"),
        ("at > clock_timestamp()", "other than a constant"),
        ("bytes = current_user", "other than a constant"),
        ("random() < 0.5", "no column"),
        ("n IN (SELECT 1 UNION SELECT 2)", "subquery"),
        ("n = (SELECT 1)", "subquery"),
        ("n = 1 LIMIT 1", "another clause"),
        ("document IS NULL", 'not trained on the column "document"'),
        ("short COLLATE \"en-x-icu\" < 'b'", "COLLATE"),
    ],
)
def test_a_refusal_gives_its_reason(things, condition, reason):
    with pytest.raises(psycopg2.errors.FeatureNotSupported) as refusal:
        estimate(things, "things", condition)
    assert reason in refusal.value.diag.message_detail


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("", "syntax error"),
        ("colour = 1", 'column "colour" does not exist'),
        ("n = 'x'", "invalid input syntax"),
        ("n", "must be type boolean"),
        ("true; DROP TABLE things", "more than one statement"),
        ("true; COMMIT", "more than one statement"),
    ],
)
def test_a_mistake_gets_postgresqls_own_error(things, condition, message):
    with pytest.raises(psycopg2.Error, match=message):
        estimate(things, "things", condition)
    assert count(things, "things", "true") == 600
