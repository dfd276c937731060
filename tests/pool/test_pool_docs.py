"""The examples of docs/pool.md, run as they are printed."""

import re
from pathlib import Path

from support.pool import Pool

PAGE = (Path(__file__).parents[2] / "docs/pool.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def one_line(rows):
    return " ".join(" ".join(rows).split())


def test_an_instructor_rewords_the_joins_and_a_student_sees_it(db, tmp_path):
    grant, script, exercise = blocks("sql")
    instructor = db.create_role()
    db.execute(grant.replace("instructor", instructor))
    (tmp_path / "joins.pool").write_text(script)
    student = db.connect(user=db.create_role())
    before = student.column(exercise)

    ran = Pool(db.connect(user=instructor)).command("-f", tmp_path / "joins.pool")

    assert ran.output == "UPDATE 1\n" * 4
    after = student.column(exercise[exercise.index("EXPLAIN") :])
    (printed,) = blocks("text")
    assert one_line([printed]) in one_line(after)
    assert one_line([printed]) not in one_line(before)


def test_each_statement_gives_the_rows_under_it(pool):
    examples = re.findall(r"^(.*;)\n((?:-- .*\n)+)", "".join(blocks("pool")), re.MULTILINE)
    assert len(examples) == "".join(blocks("pool")).count(";\n")
    for statement, rows in examples:
        assert pool(statement) == [row.removeprefix("-- ") for row in rows.splitlines()]


def test_the_wording_file_is_what_export_writes(pool):
    (printed,) = blocks("yaml")
    assert pool.command("import", "-", stdin=printed).output == "IMPORT 3\n"
    assert pool.command("export").output.partition("\n")[2] == printed
