"""`lantern narrate`, and the same through the library."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lantern import saved
from lantern.render import text
from support.command import PROGRAM
from support.showplan import EVERYTHING

PLAN = """\
Sort  (cost=9.00..9.10 rows=40 width=8) (actual time=5.000..5.000 rows=3 loops=1)
  Sort Key: id
  ->  Seq Scan on café  (cost=0.00..8.00 rows=40 width=8) (actual time=0.010..4.000 rows=3 loops=1)
        Filter: (city = 'Zürich'::text)
        Rows Removed by Filter: 97
        Buffers: shared hit=7
Execution Time: 5.000 ms
"""
ENTRY = "LOG:  duration: {}.000 ms  plan:\n\tQuery Text: TABLE {}\n\tSeq Scan on {}  {}\n"
LOG = "".join(
    ENTRY.format(time, name, name, "(cost=0.00..1.00 rows=1 width=4)")
    for time, name in [(9, "rare"), (4, "often"), (6, "often"), (1, "quick")]
)
COMMAND = [*PROGRAM, "narrate"]


def words(result):
    return " ".join(result.stdout.split())


def test_a_file_standard_input_and_the_library_agree(lantern):
    Path("plan").write_text(PLAN, "utf-8")
    result = lantern("narrate", "plan")
    assert result.exit_code == 0
    assert "where city = 'Zürich': 3 of 100 rows." in words(result)
    assert result.stdout.splitlines() == text.lines(saved.narrate(PLAN)[0], 100)
    assert lantern("narrate", stdin=PLAN).stdout == result.stdout
    assert lantern("narrate", "-", stdin=PLAN).stdout == result.stdout


def test_the_manuals_example(capsys):
    manual = (Path(__file__).parents[2] / "docs" / "saved-plans.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    assert "Perform sequential scan on orders" in capsys.readouterr().out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("content", [PLAN, EVERYTHING, LOG], ids=["text", "showplan", "log"])
def test_as_windows_saves_it(lantern, content, encoding):
    Path("plan").write_text(content, encoding, newline="\r\n")
    assert lantern("narrate", "plan").stdout == lantern("narrate", stdin=content).stdout != ""


def test_another_encoding_is_named_rather_than_guessed(lantern):
    Path("plan").write_text(PLAN, "cp1252")
    result = lantern("narrate", "plan")
    assert result.exit_code == 1
    assert "plan: line 3: text is not valid UTF-8" in result.stderr
    assert "Zürich" in lantern("narrate", "--encoding", "cp1252", "plan").stdout
    assert lantern("narrate", "--encoding", "base64", "plan").exit_code == 2


def test_the_other_files_are_still_told(lantern):
    Path("good").write_text(PLAN, "utf-8")
    Path("bad").write_text("\nhello")
    result = lantern("narrate", "--format", "json", "bad", "./good", "absent", ".")
    bad, good, absent, folder = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert bad == {"Source": "bad", "Error": "line 2: no plan starts on this line or after it"}
    assert (good["Source"], [step["Nodes"] for step in good["Steps"]]) == ("./good", [1, 1])
    assert "No such file" in absent["Error"]
    assert "directory" in folder["Error"]
    assert "lantern: error: bad: line 2: no plan starts" in result.stderr


@pytest.mark.parametrize(
    ("option", "added", "removed"),
    [
        ("--wording=classic", "Perform sequential scan", "Read all"),
        ("--definitions", "Reads a table page by page", None),
        ("--no-timing", None, " ms"),
        ("--buffers", "Pages: 7", None),
        ("--verbose", "expected 40", None),
    ],
)
def test_options(lantern, option, added, removed):
    usual, told = (words(lantern("narrate", "--width=0", *it, stdin=PLAN)) for it in ((), [option]))
    assert added is None or (added in told and added not in usual)
    assert removed is None or (removed in usual and removed not in told)


def test_width_and_costs(lantern):
    assert max(map(len, lantern("narrate", "--width=60", stdin=PLAN).stdout.splitlines())) == 60
    estimated = "Seq Scan on t  (cost=0.00..1.00 rows=77 width=4)"
    assert "77" in lantern("narrate", stdin=estimated).stdout
    assert "77" not in lantern("narrate", "--no-costs", stdin=estimated).stdout


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 0),
        ("--fail-on missing_index", 3),
        ("--fail-on cross_join", 0),
        ("--fail-on cross_join,hash_spill", 3),
        ("--fail-on cross_join --fail-on any", 3),
        ("--fail-on missing_indx", 2),
        ("--fail-on any --no-advice", 2),
        ("--fail-on any - absent", 1),
    ],
)
def test_fail_on(lantern, options, status):
    assert lantern("narrate", *options.split(), stdin=EVERYTHING).exit_code == status


def test_findings_in_markdown_and_without_advice(lantern):
    assert "```sql\nCREATE INDEX" in lantern("narrate", "-f", "markdown", stdin=EVERYTHING).stdout
    assert "CREATE INDEX" not in lantern("narrate", "--no-advice", stdin=EVERYTHING).stdout


def test_a_log_is_ranked(lantern):
    told = words(lantern("narrate", "--top", "2", stdin=LOG))
    assert told.startswith("Shape 1 of 3 2 runs took 10.0 ms in all (50% of the logged time)")
    assert re.findall(r"Read all of (\w+)", told) == ["often", "rare"]
    first = json.loads(lantern("narrate", "-f", "json", stdin=LOG).stdout.splitlines()[0])
    assert first["Query"] == "TABLE often"
    assert first["Log"] == {"Runs": 2, "Total Time": 10, "Slowest Time": 6, "Slowest Line": 8}


HOSTILE = "<b>*x*</b> | `y` [z](http://e.invalid) _u_ &amp; \x1b[31m\x9b"


def test_markdown_keeps_a_plans_text_as_text(lantern):
    result = lantern("narrate", "-f", "markdown", stdin=PLAN.replace("Zürich", HOSTILE))
    page = MarkdownIt("commonmark").enable("table").render(result.stdout)
    assert set(re.findall(r"<(\w+)", page)) == {"p", "table", "thead", "tbody", "tr", "th", "td"}
    assert "&lt;b&gt;*x*&lt;/b&gt; | `y` [z](http://e.invalid) _u_ &amp;amp; \\x1b[31m" in page


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_control_characters_never_reach_the_terminal(form):
    log = LOG.replace("TABLE", HOSTILE) + "LOG:  duration: 1.0 ms  plan:\n\t" + HOSTILE
    for content in (PLAN.replace("Zürich", HOSTILE), log):
        shown = on_a_terminal(content, "-f", form, NO_COLOR="1")
        assert "9b" in shown
        assert shown.replace("\n", "").isprintable()


def on_a_terminal(content, *arguments, **environment):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "COLUMNS": "100", **environment}
    subprocess.run(
        [*COMMAND, *arguments],
        input=content.encode(),
        stdout=theirs,
        stderr=theirs,
        env=environment,
    )
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    return shown[:-1].decode().replace("\r\n", "\n")


def test_colour_on_a_terminal(lantern):
    shown = on_a_terminal(PLAN)
    assert re.search(r"\x1b\[1;31m4.0 ms +80%", shown)
    assert re.sub(r"\x1b\[[\d;]+m", "", shown) == lantern("narrate", stdin=PLAN).stdout


def test_a_small_plan_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:]],
        input=PLAN,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "lantern.readers.wrapping" in loaded
    heavy = {"psycopg2", "rich", "lark", "numpy", "onnxruntime", "jinja2", "sqlglot", "xml"}
    assert not loaded & heavy
