"""A WHERE clause, as the server prints it back, beside its English."""

import pytest

CASES = [
    ("n = 5", "n = 5"),
    ("5 < n", "n is above 5"),
    ("n <> -5", "n is not -5"),
    ("x >= 1.5 AND x < 2", "x is at least 1.5 and below 2"),
    ("n BETWEEN 1 AND 9", "n is between 1 and 9"),
    ("n NOT BETWEEN 1 AND 9", "n is below 1 or n is above 9"),
    ("n BETWEEN m AND m + 3", "n is between m and m + 3"),
    ("n >= 1 AND m <= 9", "n is at least 1 and m is at most 9"),
    ("d < '2024-03-01'", "d is before 2024-03-01"),
    ("at::date = '2024-03-01'", "at, cast to date, is 2024-03-01"),
    ("at > '2024-03-01 10:00'", "at is after 2024-03-01 10:00:00"),
    ("at > now() - interval '2 days'", "at > now() - interval '2 days'"),
    ("s > 'm'", "s > 'm'"),
    ("v = 'it''s'", "v = 'it''s'"),
    ("s = 'a AND (b)::text ~~ $1'", "s = 'a AND (b)::text ~~ $1'"),
    ("s = '%(cond)s {0} $R1$'", "s = '%(cond)s {0} $R1$'"),
    ("s = E'a\\nb\\x1b[2J'", "s = 'a\\nb\\x1b[2J'"),
    ("s LIKE '%ab%'", "s contains 'ab'"),
    ("v LIKE 'ab%'", "v starts with 'ab'"),
    ("s NOT LIKE '%ab'", "s does not end with 'ab'"),
    ("s ILIKE '%ab%'", "s contains 'ab' (ignoring case)"),
    ("s LIKE '%a%b%'", "s matches the pattern '%a%b%'"),
    ("s LIKE 'a_%'", "s matches the pattern 'a_%'"),
    ("s LIKE '%5\\%'", "s matches the pattern '%5\\%'"),
    ("s LIKE v", "s matches the pattern v"),
    ("s !~* '^a'", "s does not match the regular expression '^a' (ignoring case)"),
    ("n IN (1, 2, 3)", "n is one of (1, 2, 3)"),
    ("s NOT IN ('a, b', 'c\"d', 'e''f', 'NULL')", "s is none of ('a, b', 'c\"d', 'e''f', 'NULL')"),
    ("n NOT IN (1, NULL)", "n <> ALL ('{1,NULL}')"),
    ("n = ANY (list)", "n = ANY (list)"),
    ("n > ALL (ARRAY[1, 2])", "n is greater than all of (1, 2)"),
    ("s LIKE ANY (ARRAY['a%', 'b%'])", "s matches one of the patterns ('a%', 'b%')"),
    (
        f"n IN ({', '.join(map(str, range(2000)))})",
        "n is one of (0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 1,990 more)",
    ),
    ("b", "b is true"),
    ("NOT b", "b is false"),
    ("b IS NOT TRUE", "b is false or NULL"),
    ("s IS NULL", "s is NULL"),
    ("n IS DISTINCT FROM 3", "n differs from 3 (counting NULL as a value)"),
    ("n IS NOT DISTINCT FROM m", "n equals m (counting NULL as a value)"),
    ("b AND (n = 1 OR m = 2)", "b is true and (n = 1 or m = 2)"),
    ("n = 1 OR m = 2 AND s = 'a'", "n = 1 or (m = 2 and s = 'a')"),
    ("b AND (n = 1 OR n = 2)", "b is true and n is one of (1, 2)"),
    ("b AND (n > 1 OR n < 9)", "b is true and (n is above 1 or n is below 9)"),
    ("n <> m", "n differs from m"),
    ("NOT list @> ARRAY[n]", "(list @> ARRAY[n]) is false"),
    ("(n + m) * 2 = n - (m - 1)", "(n + m) * 2 = n - (m - 1)"),
    ("n / (m * 2) = - (n + 1)", "n / (m * 2) = -(n + 1)"),
    ("(n > 1) = (m > 1)", "(n > 1) = (m > 1)"),
    ("(j ->> 'k')::int = 1", "(j ->> 'k')::integer = 1"),
    ("j -> 'a' ->> 'b' = 'c'", "(j -> 'a') ->> 'b' = 'c'"),
    ("n::numeric / m > 1", "n::numeric / m::numeric is above 1"),
    ("n / 2.5 > 1", "n::numeric / 2.5 is above 1"),
    ("n::text > m::text", "n::text > m::text"),
    ("v > s", "v > s"),
    ("n = x", "n = x"),
    ("list[2] = 1", "list[2] = 1"),
    ("list[1:2] = list", "list[1:2] = list"),
    ("CASE WHEN b THEN n ELSE m + 1 END > 0", "CASE WHEN b THEN n ELSE m + 1 END is above 0"),
    ("extract(year FROM d) = 2024", "EXTRACT(year FROM d) = 2024"),
    ("substring(s FROM 1 FOR 2) = 'ab'", "SUBSTRING(s FROM 1 FOR 2) = 'ab'"),
    ("s COLLATE \"C\" || 'x' = v", "s || 'x' = v"),
    ("(n, m) > (1, 2)", "ROW(n, m) > ROW(1, 2)"),
    ('"Odd ""(name)" = 1', '"Odd ""(name)" = 1'),
    ('"AND" = 1', '"AND" = 1'),
]


@pytest.fixture(scope="module")
def table(module_db):
    module_db.execute(
        "CREATE TABLE t (n int, m int, x numeric, s text, v varchar(9), b bool, d date,"
        ' at timestamp, list int[], j jsonb, "Odd ""(name)" int, "AND" int);'
        "SET lantern.width = 0"
    )
    return module_db


@pytest.mark.parametrize(("where", "english"), CASES, ids=[where[:40] for where, _ in CASES])
def test_condition(table, where, english):
    told = table.explain("NARRATE rule, COSTS off, ADVICE off", f"SELECT * FROM t WHERE {where}")
    assert told[2] == f"1. Read all of t, keeping rows where {english}."


def test_a_very_long_condition_is_cut_with_a_count(table):
    where = " OR ".join(f"n = m + {number}" for number in range(500))
    assert "n = m + 9 or 490 more conditions" in table.narrate(f"SELECT * FROM t WHERE {where}")


def test_a_very_deep_condition_is_quoted_whole(table):
    told = table.narrate(f"SELECT * FROM t WHERE n{' + m' * 300} = 4242")
    assert told.count("m)") == 300
    assert "= 4242" in told
