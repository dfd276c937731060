"""pg_stat_statements, logs and files, and the formats that `lantern tune` prints."""

import csv
import io
import json
from random import Random

import pytest

from lantern.errors import LanternError
from lantern.readers import slow_log
from support.command import lantern

BY_PERSON = "SELECT * FROM orders WHERE person = {}"


@pytest.fixture
def busy(shop):
    shop.execute("CREATE EXTENSION pg_stat_statements; SELECT pg_stat_statements_reset()")
    return shop


def test_pg_stat_statements(busy, tune):
    for person in range(30):
        busy.execute(BY_PERSON.format(person) + " AND placed > now() - interval '9 years'")
    busy.execute("CREATE TEMP TABLE mine (n int); TABLE mine")
    tune(busy)
    told = tune(busy)
    first = told["Statements"][0]
    assert (first["Calls"], told["new"]) == (30, ["orders (person)"]) and "interval $" in first[
        "Query"
    ]
    assert [it["Query"] for it in told["Statements"] if it["Error"]] == ["TABLE mine"]
    assert len(told["Statements"]) <= 3  # Its own queries are left out.
    assert "1 statement could not be planned" in told["Summary"]


@pytest.mark.parametrize("other", ["g % 3", "g"])
def test_a_hidden_field_is_worked_out_only_if_one_fits(busy, tune, other):
    busy.execute(f"""CREATE TABLE t AS SELECT
        jsonb_build_object('ref', md5(g::text), 'by', 'x' || {other}) AS doc
        FROM generate_series(1, 30000) g; ANALYZE t""")
    for _ in range(9):
        busy.execute("SELECT * FROM t WHERE doc ->> 'ref' = 'c4ca4238a0b923820dcc509a6f75849b'")
    told = lantern("tune", "-d", busy.dsn, "--width", 0).stdout
    assert ("((doc ->> 'ref'))" in told) == ("took it to be 'ref'" in told) == (other != "g")
    assert ("with its real values" in told) == (other == "g")


def test_an_ordinary_role_is_told_that_it_sees_less(busy, tune):
    role = busy.create_role()
    busy.execute(f"GRANT SELECT ON orders TO {role}")
    busy.execute("SELECT * FROM people WHERE mail = 'secret'")
    session = busy.connect(user=role)
    session.execute(BY_PERSON.format(7))
    told = tune(session)
    assert told["new"] == ["orders (person)"] and "people" not in json.dumps(told)
    assert told["Hidden"] and "This is not everything" in told["Summary"]


def test_a_statement_is_planned_as_its_own_role(busy, tune):
    role = busy.create_role()
    busy.execute(f"""CREATE SCHEMA app AUTHORIZATION {role};
        ALTER ROLE {role} SET search_path = app;
        CREATE TABLE app.own AS TABLE orders; GRANT SELECT ON app.own TO {role}; ANALYZE app.own""")
    session = busy.connect(user=role)
    session.execute("""CREATE FUNCTION who() RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
        IF session_user <> current_user THEN PERFORM set_config('role', 'none', true); END IF;
        RETURN 1; END $$""")
    session.execute("SELECT who()")
    session.execute("SELECT * FROM own WHERE person = 7")
    told = tune(busy)
    assert told["Indexes"][0]["Relation"] == "app.own"
    (error,) = [it["Error"] for it in told["Statements"] if it["Query"] == "SELECT who()"]
    assert 'cannot set parameter "role"' in error


def test_without_pg_stat_statements(db, new_cluster):
    done = lantern("tune", "-d", db.dsn)
    assert done.exit_code == 1 and "CREATE EXTENSION pg_stat_statements" in done.stderr
    other = new_cluster().connect()
    other.execute("CREATE EXTENSION pg_stat_statements")
    assert "is not loaded" in lantern("tune", "-d", other.dsn).stderr


@pytest.mark.parametrize("kind", ["statements", "text", "json"])
def test_a_servers_own_logs(new_cluster, module_shop, tune, kind):
    cluster = new_cluster(
        {
            "logging_collector": "on",
            "log_destination": "stderr,csvlog,jsonlog",
            "log_filename": "it.log",
        }
    )
    session = cluster.connect()
    session.execute("CREATE TABLE orders (person int, state text)")
    script = cluster.data.parent / "bench.sql"
    script.write_text(
        "\\set n random(1, 99)\nSELECT * FROM orders\n\tWHERE person = :n AND state <> 'a,\"b';"
    )
    options = "-c log_min_duration_statement=0"
    if kind != "statements":
        options = "-c session_preload_libraries=auto_explain -c auto_explain.log_min_duration=0"
        options += f" -c auto_explain.log_format={kind}"
    dsn = f"{cluster.dsn()} options='{options}'"
    cluster.run("pgbench", "-n", "-t", "20", "-M", "extended", "-f", script, dsn)
    cluster.stop()
    for name in ("it.log", "it.csv", "it.json"):
        told = tune(module_shop, (cluster.data / "log" / name).read_text())
        (ours,) = [it for it in told["Statements"] if "person" in it["Query"]]
        assert (ours["Calls"], ours["Error"], told["Source"]) == (20, None, "log")
        assert told["new"] == ["orders (person)"]
        has_values = kind == "statements" or module_shop.major > 15
        assert ("Parameters were given" in told["Summary"]) != has_values


def test_a_damaged_log_gives_runs_or_a_message():
    row = io.StringIO()
    message, detail = "duration: 1.5 ms  execute <unnamed>: SELECT $1", "parameters: $1 = 'a''b'"
    csv.writer(row).writerow(["t", "LOG", "00000", f"{message}, 2", detail, ""])
    log = f"LOG:  {message}\n\t+ 1\nDETAIL:  {detail}\n{row.getvalue()}"
    log += json.dumps({"message": message, "detail": detail}) + "\n"
    log += "LOG:  duration: 2.0 ms  plan:\n\tQuery Text: SELECT 1\n"
    log += "\tResult  (cost=0.00..0.01 rows=1 width=4)\n"
    runs = list(slow_log.runs(io.StringIO(log), pytest.fail))
    assert [it.parameters for it in runs] == [{1: "'a''b'"}] * 3 + [{}]
    random = Random(3)
    for _ in range(2000):
        start = random.randrange(len(log))
        damaged = (
            log[:start]
            + random.choice(["", '"', "\n", "\\", "\0"])
            + log[start + random.randrange(9) :]
        )
        errors = []
        assert len(list(slow_log.runs(io.StringIO(damaged), errors.append))) <= 4
        assert all(isinstance(it, LanternError) for it in errors)


def test_a_statement_that_cannot_be_planned_is_named(module_shop):
    done = lantern(
        "tune", "-", "-d", module_shop.dsn, stdin=f"{BY_PERSON.format(1)}; TABLE nowhere"
    )
    assert done.exit_code == 1 and "(person)" in done.stdout
    assert 'TABLE nowhere: relation "nowhere" does not exist.' in done.stdout


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["missing.sql"], "could not read the file"),
        (["my slow.log"], "neither a query nor the name of a file"),
        (["SELECT * FROM nowhere"], "does not exist"),
        (["SELECT 1", "--budget", "500"], "with its unit"),
    ],
)
def test_mistakes(module_shop, arguments, says):
    done = lantern("tune", *arguments, "-d", module_shop.dsn)
    assert done.exit_code and says in done.stderr and not done.stdout


def test_users_text_stays_text_in_every_format(shop):
    shop.execute('CREATE TABLE "<b>*x" AS TABLE orders; ANALYZE')
    script = "SELECT '\rDROP TABLE t;\n\x1b[1m' FROM \"<b>*x\" WHERE person = 7;"
    script += "SELECT count(*) > 0 FROM\npeople"
    told = {
        form: lantern("tune", "-", "-d", shop.dsn, "-f", form, stdin=script).stdout
        for form in ("text", "sql", "markdown", "html")
    }
    runnable = [it for it in told["sql"].splitlines() if it and not it.startswith("--")]
    assert runnable == ['CREATE INDEX CONCURRENTLY ON public."<b>*x" (person);']
    assert all("EXISTS" in it and "\x1b" not in it for it in told.values())
    assert "<b>*" not in told["html"] and "\\<b>\\*x" in told["markdown"]
