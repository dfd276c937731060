"""Attributes keep their types, and a value that cannot be read is NULL and counted."""

import json
import random
import re
from datetime import date, datetime, timedelta
from decimal import Decimal

import psycopg2
import pytest

from lantern.extras.hybrid.values import read
from support.texts import ANSWER, DOCUMENT, install, word_list_model

BILLS = """
    CREATE TABLE bills (id integer, body text);
    INSERT INTO bills VALUES (1, 'Pay $59 now'), (2, 'Pay 1,150.00 now'), (3, 'Pay 1.5 million'),
        (4, 'Pay 1,150 now'), (5, 'Pay nothing'), (6, 'Pay 200');
    CREATE TABLE paid (id integer, amount numeric)"""
JOIN = "FROM generate_series(1, 9) n HYBRID JOIN bills ON id = n"
DIGITS = {"amount": "0"}  # So the model tags only a part of "1,150.00".


def give_model(session, words, **record):
    about = {"attributes": list(words), **record}
    install(session, "bills", word_list_model(words, **record), about)


@pytest.fixture
def bills(incidents):
    incidents.execute(BILLS)
    give_model(incidents, DIGITS, types={"amount": "numeric"})
    incidents.notices.clear()
    return incidents


def ordinary(session, query):
    return session.value("SELECT lantern.hybrid_sql(%s, 'bills')", query)


def column(session, query):
    return session.column(ordinary(session, query))


@pytest.mark.parametrize(
    ("span", "type", "value"),
    [
        ("$59", "numeric", "59"),
        ("-$1,150.00", "numeric", "-1150.00"),
        ("1.150,00 €", "numeric", "1150.00"),
        ("USD 1,150,000", "bigint", "1150000"),
        ("59.00", "integer", "59"),
        ("0.125", "real", "0.125"),
        ("\u2212.5", "numeric", "-0.5"),
        ("1e3", "numeric", "1000"),
        ("1,150", "numeric", None),
        ("1.150", "numeric", None),
        ("1,2,3", "numeric", None),
        ("$5 $100", "numeric", None),
        ("10-20", "numeric", None),
        ("2 hours", "integer", None),
        ("9" * 200, "numeric", None),
        ("March 3, 2024", "date", "2024-03-03"),
        ("4th of Sept. 2024", "date", "2024-09-04"),
        ("04-MAR-2024", "date", "2024-03-04"),
        ("2024/3/4", "date", "2024-03-04"),
        ("25.12.2024", "date", "2024-12-25"),
        ("03/04/2024", "date", None),
        ("03/04/24", "date", None),
        ("March 3", "date", None),
        ("February 30, 2024", "date", None),
        ("today", "date", None),
        ("03/04/2024 10:00", "timestamp with time zone", None),
    ],
)
def test_a_spelling_is_read_only_if_it_has_one_reading(span, type, value):
    assert read(span, type) == value


def test_a_convention_decides_between_two_readings():
    assert read("1,150", "numeric", ["decimal point"]) == "1150"
    assert read("1,150", "numeric", ["decimal comma"]) == "1.150"
    assert read("03/04/2024", "date", ["day first"]) == "2024-04-03"
    assert read("03/04/2024", "date", ["day first", "month first"]) is None


def test_whatever_is_read_as_a_number_is_one_in_json():
    rng = random.Random(0)
    spans = ("".join(rng.choices("0012345.,-+$e '٣", k=rng.randrange(8))) for _ in range(5000))
    values = [value for span in spans if (value := read(span, "integer"))]
    assert len(values) > 500
    assert all(json.loads(value, parse_float=Decimal) == Decimal(value) for value in values)


def test_an_attribute_compares_as_its_type(bills):
    found = column(bills, f"SELECT amount {JOIN} WHERE amount > '100' ORDER BY amount")
    assert found == [Decimal(200), Decimal(1150)]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        (f"SELECT lantern.hybrid('SELECT amount {JOIN} WHERE amount IS NULL')", 2),
        ("SELECT lantern.extract('bills', body) FROM bills", 2),
        ("SELECT lantern.extract('bills', body), lantern.extract('bills', body) FROM bills", 4),
    ],
)
def test_a_query_is_told_once_how_many_values_it_could_not_read(bills, query, count):
    for _ in range(2):
        bills.execute(query)
        assert bills.notices.pop().splitlines() == [
            f"WARNING:  {count} extracted values could not be read, and are NULL",
            'DETAIL:  Attribute "amount" is "1.5 million" in the document "Pay 1.5 million",'
            " which is not clearly a value of type numeric.",
        ]
        assert not bills.notices


def test_rows_that_the_query_never_reaches_are_not_counted(bills):
    assert column(bills, f"SELECT amount {JOIN} ORDER BY id LIMIT 2") == [59, 1150]
    assert not bills.notices


def test_extract_gives_numbers_and_follows_the_models_convention(bills):
    conventions = {"amount": ["decimal point"]}
    give_model(bills, DIGITS, types={"amount": "smallint"}, conventions=conventions)
    found = bills.column("SELECT lantern.extract('bills', unnest('{\"$1,150\", 40000}'::text[]))")
    assert found == [{"amount": 1150}, {"amount": None}]


def test_several_answers_are_an_array_of_the_type(bills):
    give_model(bills, DIGITS, several=["amount"])
    bills.execute("UPDATE bills SET body = '5 or 60 or 5' WHERE id = 6")
    assert column(bills, f"SELECT amount {JOIN} WHERE id > 4 ORDER BY id") == [None, ["5", "60"]]
    give_model(bills, DIGITS, types={"amount": "integer"}, several=["amount"])
    bills.execute("INSERT INTO bills VALUES (7, '$5 or $60'), (8, '$5 or $6.50')")
    assert column(bills, f"SELECT amount {JOIN} WHERE id > 6 ORDER BY id") == [[5, 60], None]
    assert "1 extracted value could not be read" in bills.notices.pop()


@pytest.mark.parametrize(
    ("type", "good", "value", "bad"),
    [
        ("numeric", "1,150.00", Decimal(1150), "1,150"),
        ("integer", "$59", 59, "59.5"),
        ("positive", "$59", 59, "high"),
        ("date", "March 3, 2024", date(2024, 3, 3), "03/04/2024"),
        ("timestamp", "March 3, 2024 14:30", datetime(2024, 3, 3, 14, 30), "March 3, 2024 99:99"),
        ("interval", "25 minutes", timedelta(minutes=25), "March"),
        ("other.level", "high", "high", "March"),
    ],
)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT amount FROM paid HYBRID UNION bills ORDER BY id",
        "SELECT amount FROM (SELECT) t HYBRID JOIN unfilled ON true ORDER BY id",
    ],
)
def test_a_model_without_types_fills_a_column_of_any_type(bills, query, type, good, value, bad):
    give_model(bills, {"amount": "0 , . / : march minutes high"})
    bills.execute(f"""
        CREATE DOMAIN positive AS integer NOT NULL CHECK (VALUE > 0);
        CREATE SCHEMA other; CREATE TYPE other.level AS ENUM ('low', 'high');
        ALTER TABLE paid ALTER amount TYPE {type} USING NULL;
        TRUNCATE bills; INSERT INTO bills VALUES (1, 'It is {good}'), (2, 'It is {bad}');
        CREATE VIEW unfilled AS SELECT * FROM bills LEFT JOIN paid USING (id);
        SET LOCAL search_path = public, other""")
    bills.execute(f"CREATE VIEW kept AS {ordinary(bills, query)}; SET LOCAL search_path = public")
    assert bills.column("TABLE kept") == [value, None]
    (warning,) = bills.notices
    assert f'"{bad}" in the document "It is {bad}"' in warning


def test_context_comes_from_a_table_that_is_joined_before(bills):
    give_model(bills, DIGITS, context=["service"])
    query = "SELECT amount FROM incidents i HYBRID JOIN bills USING (id) WHERE id = 1"
    assert """('service', "i"."service")""" in ordinary(bills, query)
    assert column(bills, query) == ["59"]


def test_the_command_passes_the_warning_on_as_text(db, command):
    db.execute(f"{BILLS}; UPDATE bills SET body = body || E' \\033[2J'")
    give_model(db, DIGITS, types={"amount": "numeric"})
    for form in ("text", "json"):
        result = command(db, "hybrid", f"SELECT sum(amount) {JOIN}", "--format", form)
        assert "1409.00" in result.stdout
        assert result.stderr.count("2 extracted values could not be read") == 1
        assert "\033" not in result.stderr


def test_a_loop_is_told_once_too(db):
    give_model(db, DIGITS, types={"amount": "numeric"})
    db.execute("""DO $$ DECLARE found jsonb; BEGIN
        FOR n IN 1..3 LOOP found := lantern.extract('bills', '1,150'); END LOOP; END $$""")
    assert [notice.split()[1] for notice in db.notices] == ["3"]


def test_the_narration_names_the_attribute(bills):
    told = bills.narrate(ordinary(bills, f"SELECT id {JOIN} WHERE amount > 100"))
    assert "extract amount from bills.body" in told
    assert re.search(r"bills.amount\S* is above 100", told)


def test_a_failed_query_leaves_the_session_usable(bills):
    bills.execute("SAVEPOINT before")
    with pytest.raises(psycopg2.errors.DivisionByZero):
        column(bills, f"SELECT amount, 1 / (6 - id) {JOIN} ORDER BY id LIMIT 9")
    bills.execute("ROLLBACK TO before")
    assert column(bills, f"SELECT amount {JOIN} WHERE id = 1") == [59]


def test_a_models_description_cannot_write_sql(bills):
    about = {"attributes": ["amount"], "types": {"amount": "text) || version("}}
    install(bills, "bills", word_list_model(DIGITS), about)
    with pytest.raises(psycopg2.errors.ObjectNotInPrerequisiteState):
        ordinary(bills, f"SELECT amount {JOIN}")


def test_a_view_made_by_0_1_0_still_works(bills):
    call = "lantern.hybrid_join(%s, %s, NULL, ARRAY['cause', 'amount']) OVER ()"
    assert bills.value(f"SELECT {call}", "reports", DOCUMENT) == ANSWER
    assert bills.value(f"SELECT {call} ->> 'amount'", "bills", "Pay $59") == "59"


def test_the_extract_of_0_1_0_is_answered_or_told_to_update(bills):
    def extract(model):
        request = json.dumps({"model": model, "documents": [[DOCUMENT, None]]})
        return bills.value("SELECT lantern.call_worker('extract', %s)::jsonb -> 0", request)

    assert extract("reports") == ANSWER
    with pytest.raises(psycopg2.Error, match="ALTER EXTENSION lantern UPDATE"):
        extract("bills")
