"""`lantern pool export` and `import`."""

import pytest

from support.pool import Pool

COURSE = """
UPDATE pg SET desc = ('zip: #1', 'null', ' né\n\x1b\u2028\x85"x" '), alias = null, cond = false
  WHERE name = 'mergejoin';
UPDATE pg SET target = null, defn = 'no' WHERE name = 'hash';
CREATE CUSTOM POPERATOR zscan FOR pg (TYPE = 'unary', DESC = 'read');
CREATE CUSTOM POPERATOR gone FOR pg (TYPE = 'unary', DESC = 'read');
UPDATE pg SET target = ('zscan', 'limit', 'gone') WHERE name = 'sort';
DROP POPERATOR gone FOR pg;
DROP POPERATOR limit FOR pg;
DROP POPERATOR unique FOR pg;
CREATE POPERATOR unique FOR pg (TYPE = 'unary', DESC = 'dedupe');
CREATE POPERATOR null FOR yes (TYPE = 'binary', DESC = 'pair', ALIAS = '1.0');
"""
HEAD = "format: 1\nsources:\n  pg:\n    hash: {alias: mine}\n"


def test_a_course_moves_to_another_database(pool, db, tmp_path):
    other, path = Pool(db), tmp_path / "course.yaml"
    assert pool.command(stdin=COURSE).exit_code == 0
    pool.command("export", path)
    for _ in range(2):
        assert other.command("import", path).output == "IMPORT 7\n"
        assert other.changes() == pool.changes()
    assert other.command("export").stdout_bytes == path.read_bytes()


def test_an_untouched_store_exports_and_imports(pool):
    assert pool.command("import", "-", stdin=pool.command("export").output).output == "IMPORT 0\n"


def test_import_keeps_other_edits_unless_told_to_replace_them(pool):
    pool("UPDATE pg SET defn = 'kept', alias = 'x' WHERE name IN ('hash', 'sort')")
    pool.command("import", "-", stdin=HEAD)
    assert pool("SELECT alias FROM pg WHERE defn = 'kept'") == ["mine", "x"]
    pool.command("import", "-", "--replace", stdin=HEAD)
    assert pool.db.rows("SELECT name, alias, defn FROM lantern.poem_edits") == [
        ("hash", "mine", None)
    ]


def test_a_file_written_by_hand(pool):
    pool("DROP POPERATOR nestedloop FOR pg")
    content = (
        f"{HEAD}    Hash Join: &both {{desc: pair, cond: 'false'}}\n    Nested Loop Join: *both"
    )
    assert pool.command("import", "-", stdin=content.encode("utf-16")).exit_code == 0
    found = pool("SELECT name FROM pg WHERE desc = 'pair' AND cond = false")
    assert found == ["hashjoin", "nestedloop"]


BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(30)
)
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)
REFUSED = {
    "empty": ("", "not a file of Lantern's wording"),
    "later": ("format: 2\nnew: thing", "has format 2"),
    "broken": (HEAD + "    sort: {desc: [", "not valid YAML"),
    "python": (HEAD + "    sort: !!python/name:print", "not valid YAML"),
    "layout": ("format: 1\nsources: [pg]", "not laid out"),
    "operator": (HEAD + "    srot: {desc: x}", 'Did you mean "sort"?'),
    "dropped typo": (HEAD + "    srot: {kind: dropped}", 'Did you mean "sort"?'),
    "attribute": (HEAD + "    sort: {dsc: x}", 'Did you mean "desc"?'),
    "target": (HEAD + "    sort: {target: nothing}", '"nothing" does not exist'),
    "not text": (HEAD + "    sort: {alias: no}", "got `bool`"),
    "zero byte": (HEAD + '    sort: {alias: "\\0"}', "zero bytes"),
    "no type": (HEAD + "    mine: {kind: created}", "needs a source, a name and a type"),
    "dropped": (HEAD + "    sort: {kind: dropped, desc: x}", "cannot have attributes"),
    "repeated": (HEAD + "    hash: {desc: x}", 'line 5 repeats "hash"'),
    "respelt": (HEAD + "    HASH: {desc: x}", "twice"),
    "aliases": (BOMB, "aliases written out"),
    "merges": (MERGE_BOMB, "aliases written out"),
    "cycle": ("&a [*a]", "aliases written out"),
    "deep": ("[" * 100_000, "cannot nest"),
    "large": (HEAD.ljust(2_000_001), "cannot exceed"),
}


@pytest.mark.parametrize(("content", "words"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_changes_nothing(pool, content, words):
    pool("UPDATE pg SET defn = 'kept' WHERE name = 'group'")
    before = pool.changes()
    ran = pool.command("import", "-", "--replace", stdin=content)
    assert (ran.exit_code, pool.changes()) == (1, before)
    assert words in ran.stderr
