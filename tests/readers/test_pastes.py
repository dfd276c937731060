"""A plan as psql prints it, or as people copy and save it, reads like the bare plan."""

import csv
import io
import json
import textwrap
from itertools import product

import pytest

from lantern.readers import read
from support.saved import JOIN, ODD_NAMES, contents, explain, psql

FORMATS = ("TEXT", "JSON", "YAML", "XML")
SEPARATOR = "next paste"
LAYOUTS = [
    f"\\pset format {layout} \\pset border {border} \\pset linestyle {style}"
    f" \\pset expanded {expanded} \\pset tuples_only {bare} \\pset columns 72"
    for layout, border, style, expanded, bare in product(
        ("aligned", "wrapped"), (0, 1, 2), ("ascii", "unicode", "old-ascii"), *[("off", "on")] * 2
    )
    # With no rule or margin around it, a lone mark of a wrap is a full stop like any other.
    if (layout, border, style, expanded, bare) != ("wrapped", 0, "ascii", "off", "on")
] + [
    "\\pset format aligned \\pset linestyle unicode \\pset unicode_border_linestyle double"
    " \\pset unicode_header_linestyle double \\pset unicode_column_linestyle double \\x on \\t off",
    "\\x off",
    "\\pset format unaligned",
    "\\x on",
    "\\pset format csv \\x off",
]


@pytest.mark.parametrize("query", [JOIN, ODD_NAMES], ids=["join", "odd names"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_layout_of_psql(server, shop, name, query):
    options = f"VERBOSE, FORMAT {name}"
    expected = contents(read(explain(shop, options, query))[0])
    script = "".join(f"{it}\nEXPLAIN ({options}) {query};\n\\echo {SEPARATOR}\n" for it in LAYOUTS)
    pastes = psql(server, shop, script).split(f"{SEPARATOR}\n")
    wrong = [
        layout
        for layout, paste in zip(LAYOUTS, pastes[:-1], strict=True)
        if outcome(paste) != [expected]
    ]
    assert not wrong, "\n".join(wrong)


def outcome(paste):
    try:
        return [contents(plan) for plan in read(paste)]
    except Exception as error:
        return error


def as_csv(rows):
    saved = io.StringIO()
    csv.writer(saved, quoting=csv.QUOTE_ALL).writerows([row] for row in rows)
    return saved.getvalue()


def grid_rows(plan):
    return plan.splitlines() if "width=" in plan else [plan]


def dbeaver(plan):
    width = max(map(len, plan.splitlines()))
    rows = [f"{line:{width}}|" for line in ["QUERY PLAN", *plan.splitlines()]]
    return "\n".join([rows[0], "-" * width + "+", *rows[1:]])


def markdown_table(plan):
    width = max(map(len, plan.splitlines()))
    return "".join(
        f"| {row:{width}} |\n" for row in ["QUERY PLAN", "-" * width, *plan.splitlines()]
    )


WRAPPERS = {
    "pgAdmin": lambda plan: as_csv(["QUERY PLAN", *grid_rows(plan)]),
    "pgAdmin without a header": lambda plan: as_csv(grid_rows(plan)),
    "DBeaver": dbeaver,
    "prompt and query": lambda plan: f"shop=# EXPLAIN SELECT *\nshop-# FROM t;\n{plan}\nshop=# ",
    "query that looks like nodes": lambda plan: f"Select *\nFrom t\nLimit\n  5;\n\n{plan}",
    "Markdown": lambda plan: f"Why is this slow?\n\n```text\n{plan}\n```\n\nResult\nThanks!",
    "prose after it": lambda plan: f"{plan}\n\nAny ideas? (It's slow.)\n",
    "indented": lambda plan: textwrap.indent(plan, "    "),
    "tabs": lambda plan: textwrap.indent(plan, "\t"),
    "quoted in a mail": lambda plan: f"You wrote:\n{textwrap.indent(plan, '> > ')}\n\nLook.",
    "CRLF": lambda plan: plan.replace("\n", "\r\n"),
    "byte-order mark": lambda plan: "\ufeff" + plan,
    "from a web page": lambda plan: plan.replace("  ", "\xa0 "),
    "every space from a web page": lambda plan: plan.replace(" ", "\xa0"),
    "coloured": lambda plan: plan.replace("Sort", "\x1b[01;31m\x1b[KSort\x1b[m\x1b[K"),
    "spreadsheet": lambda plan: as_csv(["QUERY PLAN", *grid_rows(plan)]).replace("\r", ";note\r"),
    "data frame": lambda plan: (
        "," + as_csv(["QUERY PLAN", *grid_rows(plan)]).replace("\r\n", "\n0,")
    ),
    "rows as JSON": lambda plan: json.dumps([{"QUERY PLAN": row} for row in grid_rows(plan)]),
    "Markdown table": markdown_table,
    "double-spaced": lambda plan: plan.replace("\n", "\n\n"),
    "trailing spaces": lambda plan: plan.replace("\n", "   \n"),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("name", FORMATS)
def test_as_people_paste_it(shop, name, wrapper):
    for query in (JOIN, ODD_NAMES):
        plan = explain(shop, f"ANALYZE, FORMAT {name}", query)
        assert [contents(it) for it in read(WRAPPERS[wrapper](plan))] == [contents(read(plan)[0])]


def on_a_terminal(paste, width):
    lines = paste.splitlines()
    return "\n".join(line[at : at + width] for line in lines for at in range(0, len(line), width))


@pytest.mark.parametrize("name", FORMATS)
def test_wrapped_by_a_terminal_of_any_width(shop, name):
    plan = textwrap.indent(explain(shop, f"ANALYZE, VERBOSE, BUFFERS, FORMAT {name}", JOIN), " ")
    expected = [contents(read(plan)[0])]
    assert not [
        width for width in range(60, 160) if outcome(on_a_terminal(plan, width)) != expected
    ]


def test_wrapped_between_words_by_a_mail_program(shop):
    plan = explain(shop, "ANALYZE, VERBOSE", JOIN)
    expected = [contents(read(plan)[0])]

    def mailed(width):
        options = {"break_long_words": False, "break_on_hyphens": False}
        return "\n".join(textwrap.fill(line, width, **options) for line in plan.splitlines())

    assert not [width for width in range(68, 100) if outcome(mailed(width)) != expected]


def test_several_plans_in_one_session(server, shop):
    script = "".join(f"EXPLAIN (FORMAT {name}) TABLE orders LIMIT 1;" for name in FORMATS * 2)
    assert [plan.root.node_type for plan in read(psql(server, shop, script))] == ["Limit"] * 8


def test_keys_in_another_order(shop):
    plan = explain(shop, "ANALYZE, FORMAT JSON", JOIN)
    (pasted,) = read(f"Here it is: {json.dumps(json.loads(plan), sort_keys=True)} Thanks.")
    assert contents(pasted) == contents(read(plan)[0])
    assert pasted.execution_time > 0


@pytest.mark.parametrize("border", [0, 1, 2])
@pytest.mark.parametrize("name", FORMATS)
def test_a_literal_with_a_newline(server, shop, name, border):
    query = "SELECT * FROM customers WHERE city = E'two\\n lines' ORDER BY 2, 1"
    paste = psql(server, shop, f"\\pset border {border}\nEXPLAIN (FORMAT {name}) {query}")
    assert read(paste)[0].root.plans[0].filter == "(city = 'two\n lines'::text)"


def test_first_line_copied_without_its_margin(shop):
    plan = explain(shop, "ANALYZE", JOIN)
    (pasted,) = read(textwrap.indent(plan, "    ").lstrip())
    assert contents(pasted) == contents(read(plan)[0])
    assert pasted.execution_time > 0


def test_odd_names_come_out_unquoted(shop):
    shop.execute("SET enable_seqscan = off; SET enable_bitmapscan = off")
    scan = read(explain(shop, "VERBOSE", ODD_NAMES))[0].root.plans[0]
    shop.execute("RESET ALL")
    assert (scan.schema, scan.relation_name) == ("my. schema", "a on b: (cost=1) [x]")
    assert (scan.alias, scan.index_name) == ("c on d", "using -> on (y)")
    assert scan.output == ('"it\'s, ""x"""', '"名前"')
