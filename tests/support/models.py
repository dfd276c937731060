"""A stored model of every kind, each from a file of format 1."""

from pathlib import Path

from lantern.extras import installing
from support.texts import ANSWER, DOCUMENT, install_text_model

TESTS = Path(__file__).parents[1]
PAY = "SELECT g % 10 AS grade, 'team' || g % 4 AS team FROM generate_series(1, 5000) g"
ROWS = TESTS / "rows/format-1.rows.model"  # Learned from PAY.


def install_rows_model(session, relation):
    columns = ["team", "grade"]
    installing.install(session.connection, ROWS.read_bytes(), relation=relation, columns=columns)


def install_every_kind(session):
    session.execute(f"CREATE TABLE pay AS {PAY}; CREATE TABLE reports (body text)")
    for file in ("neural/format-1", "times/format-1.runtime", "times/format-1.runtime_text"):
        installing.install(session.connection, (TESTS / f"{file}.model").read_bytes())
    install_rows_model(session, "pay")
    install_text_model(session, relation="reports")


def assert_every_kind_works(session):
    session.notices.clear()
    tried = session.value("SELECT lantern.call_worker('models', '')::json")
    assert {it["kind"] for it in tried} == {"wording", "rows", "runtime", "runtime_text", "text"}
    assert not [it for it in tried if it["problem"]]
    assert session.value("SELECT lantern.estimate_rows('pay', 'grade = 1')") == 500
    assert session.value("SELECT lantern.extract('reports', %s)", DOCUMENT) == ANSWER
    assert "predict" in session.narrate("TABLE pay", "NARRATE neural")
    assert not session.notices
