"""Reports as one HTML file that needs nothing else."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from lantern import __version__
from lantern.compare import Comparison
from lantern.english.catalogue import PHRASES
from lantern.poem.store import BUILTIN, Store
from lantern.render import wrapping
from lantern.render.comparison import sections
from lantern.render.intro import Intro
from lantern.render.page.sheet import Sheet
from lantern.render.sections import Section
from lantern.render.wrapping import visible
from lantern.report import Options, Report

_ASSETS = Path(__file__).parent / "page" / "assets"
_STYLES = ("theme.css", "document.css", "tree.css", "media.css")
_SCRIPTS = ("plan.js", "tools.js", "speech.js")


def page(
    reports: Sequence[tuple[Report, Intro]],
    options: Options,
    store: Store = BUILTIN,
    comparison: Comparison | None = None,
) -> str:
    """The page is ASCII, so it survives whatever encoding a shell redirects it in."""
    sheets = [
        Sheet(report, intro, f"p{number}", options, store)
        for number, (report, intro) in enumerate(reports, 1)
    ]
    return _render("page.html", _SCRIPTS, _STYLES, sheets=sheets, comparison=comparison)


def sections_page(parts: Sequence[Section]) -> str:
    styles = ("theme.css", "document.css", "sections.css")
    return _render("sections.html", ["tools.js"], styles, parts=parts)


def _render(template: str, scripts: Sequence[str], styles: Sequence[str], **values: object) -> str:
    script = _joined(scripts)
    digest = b64encode(sha256(script.encode()).digest()).decode()
    values |= {"style": _joined(styles), "script": script, "script_hash": digest}
    html = _environment().get_template(template).render(values)
    return html.encode("ascii", "xmlcharrefreplace").decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(words=PHRASES, sections=sections, code=_code, version=__version__)
    return environment


def _joined(names: Sequence[str]) -> Markup:
    return Markup("\n".join((_ASSETS / name).read_text("ascii") for name in names))


def _code(sql: str) -> Markup:
    """Unlike the rest, SQL keeps its tabs and lines: it is there to be copied."""
    return escape(wrapping.visible_lines(sql))


def _shown(value: object) -> object:
    return visible(value) if type(value) is str else value
