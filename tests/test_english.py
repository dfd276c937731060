"""The phrase catalogue against the code that uses it: a slip fails here, and not for a user."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

from lantern.engines import PACKAGES, finding_codes
from lantern.english.catalogue import FOLDER, PHRASES, read_phrases

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "worker/lantern"
OVERLAY = re.compile(rf"^({'|'.join([*PACKAGES, 'classic'])})\.")
IDS = {OVERLAY.sub("", key) for key in PHRASES}
SECTIONS = {key.partition(".")[0] for key in IDS}
# Each takes an id, and then the facts that fill it.
FILLERS = {"say", "add", "close_with", "detail", "Message"}
DOTTED = re.compile(r"(\w+)(\.(\w|\{\})([\w ]|\{\})*)+(?<!\.html)")


def texts(node):
    """What an expression can be, with {} for each part that is only known when it runs."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return [node.value]
    if isinstance(node, ast.JoinedStr):
        return [
            "".join(
                getattr(it, "value", "") if type(it) is ast.Constant else "{}" for it in node.values
            )
        ]
    return texts(node.body) + texts(node.orelse) if isinstance(node, ast.IfExp) else []


def matching(reference):
    pattern = re.compile(re.escape(reference).replace(r"\{\}", ".*"))
    return [key for key in IDS if pattern.fullmatch(key)]


def placeholders(template):
    return set(re.findall(r"%\((\w+)\)s", template.replace("%%", "")))


def fillings(nodes):
    """Where phrases are looked up: their ids, and the names of the values that they are given."""
    operands = {id(it.left): it.right for _, it in nodes if isinstance(it, ast.BinOp)}
    for path, node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in FILLERS:
            if node.args and None not in (given := {it.arg for it in node.keywords}):
                yield path, tuple(texts(node.args[0])), given
        elif isinstance(node, ast.Subscript):
            names = getattr(operands.get(id(node)), "keys", ())
            # The store's descriptions and these parts of them are filled later, as one template.
            keys = tuple(it for it in texts(node.slice) if not it.startswith("rest."))
            yield path, keys, {text for it in names for text in texts(it)}


@pytest.fixture(scope="module")
def nodes():
    trees = {path: ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}
    return [(path, node) for path, tree in trees.items() for node in ast.walk(tree)]


@pytest.fixture(scope="module")
def references(nodes):
    """Every string that looks like an id, wherever it is passed on to."""
    parts = {id(it) for _, node in nodes if isinstance(node, ast.JoinedStr) for it in node.values}
    found = {text for _, node in nodes if id(node) not in parts for text in texts(node)}
    for path in PACKAGE.rglob("*.html"):
        found.update(re.findall(r"""["']([\w.]+)["']""", path.read_text()))
    found = {f"{it}{{}}" if it.endswith(".") else it for it in found}
    return {it for it in found if (dotted := DOTTED.fullmatch(it)) and dotted[1] in SECTIONS}


def test_no_id_is_in_two_files():
    counts = Counter(key for path in FOLDER.glob("*.yaml") for key, _ in read_phrases(path))
    assert [key for key, count in counts.items() if count > 1] == []


def test_every_id_in_the_code_has_a_phrase(references):
    assert sorted(it for it in references if not matching(it)) == []


def test_every_phrase_is_used(references):
    used = {key for it in references for key in matching(it)}
    used |= {f"{key}s" for key in used}  # A count picks the plural itself.
    assert sorted(IDS - used) == []


def test_every_placeholder_is_filled_in_every_voice(nodes):
    unfilled = [
        (path.name, key, lacking)
        for path, keys, given in fillings(nodes)
        for key, text in PHRASES.items()
        if key.endswith(keys) and OVERLAY.sub("", key) in keys
        if (lacking := placeholders(text) - given)
    ]
    assert unfilled == []


@pytest.mark.parametrize("code", finding_codes())
def test_every_finding_has_its_paragraph(code):
    manual = "".join((ROOT / "docs" / it).read_text() for it in ("findings.md", "saved-plans.md"))
    assert re.search(rf"^### {code}$|^\| [^|]*`{code}`", manual, re.MULTILINE)
