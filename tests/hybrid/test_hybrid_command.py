"""`lantern hybrid`, `lantern explain` on a hybrid query, and the example in the manual."""

import json
import re
import shlex

import pytest

from scripts.commands import CHECKOUT

JOIN = "FROM incidents i HYBRID JOIN reports r ON r.incident_id = i.id"
QUERY = f"SELECT i.id, r.cause, id > 3 AS late {JOIN} WHERE id IN (2, 4) ORDER BY id"


def test_it_prints_csv_json_and_sql(shared, command):
    def printed(form):
        return command(shared, "hybrid", "-", "-f", form, stdin=QUERY).stdout

    assert printed("csv") == "id,cause,late\n2,memory leak,f\n4,,t\n"
    assert json.loads(printed("json").splitlines()[1]) == {"id": 4, "cause": None, "late": True}
    assert shared.rows(printed("sql")) == [(2, "memory leak", False), (4, None, True)]


def test_a_documents_control_characters_stay_text(shared, command):
    result = command(shared, "hybrid", f"SELECT E'\\033]0;x\\007', r.cause {JOIN}")
    assert "full disk" in result.stdout
    assert "\033" not in result.stdout


def test_a_mistake_comes_with_its_hint(shared, command):
    result = command(shared, "hybrid", QUERY, "--model", "other")
    assert result.exit_code == 1
    assert 'hint: The text models are "reports".' in result.stderr


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (
            f"SELECT r.downtime {JOIN} WHERE r.cause = 'full disk'",
            "extract cause and downtime from r.body with the text model 'reports' (hybrid join)",
        ),
        (f"SELECT 1 {JOIN} WHERE r.cause = 'full disk'", "r.cause = 'full disk': 2 of 5 rows"),
        ("SELECT * FROM incidents HYBRID UNION mails", "from its document, if it has one, with"),
        (
            "SELECT id FROM incidents HYBRID UNION mails ORDER BY service, id",
            "by incidents.service and incidents.id",
        ),
        ("SELECT 'x' HYBRID UNION SELECT cause FROM mails", "(hybrid union): 2 rows"),
        ("UPDATE incidents SET service = ' HYBRID JOIN '", "incidents"),
        ("SELECT hybrid.id FROM incidents hybrid JOIN mails ON true", "incidents (hybrid)"),
    ],
)
def test_explain_tells_the_extraction(shared, command, query, words):
    result = command(shared, "explain", query, "--analyze", "--width", "0", "--model", "reports")
    assert words in result.stdout, result.output


def test_the_manuals_example(shared, command, learn):
    """The tiny encoder stands in for the default one, and the fixed model for what it learns."""
    example = (CHECKOUT / "docs" / "hybrid.md").read_text().split("\n## ")[1]
    shown = re.findall(
        r"^\$ lantern ((?:.*\\\n|[^\n\"]|\"[^\"]*\")+)\n((?:(?![$`]).*\n)*)", example, re.M
    )
    assert [line.split()[0] for line, _ in shown] == ["learn", "hybrid", "hybrid", "explain"]
    for line, output in shown:
        arguments = shlex.split(line.replace("\\\n", ""))
        if arguments[0] == "learn":
            result = learn(shared, " ".join(["copy", *arguments[3:]]))
            assert result.stdout.splitlines()[1] in output
        else:
            assert command(shared, *arguments).stdout.split() == output.split()
    for query, row in re.findall(r"^(SELECT [^;]+);\n-- (.*)", example, re.M):
        assert shared.value(query) == json.loads(row)
