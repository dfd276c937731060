"""A report as Markdown, for an issue or a chat. Text from the plan stays text."""

import re
from collections.abc import Iterator, Sequence

from lantern.english.catalogue import PHRASES
from lantern.english.quantities import duration, share
from lantern.render.intro import Intro
from lantern.render.text import outside, part_text, total_time
from lantern.render.wrapping import visible
from lantern.report import Part, Report, ReportedFinding

# An underscore between two letters has no meaning in CommonMark, and names are full of them.
# The rest would format, or make a link, a mention or a formula on some site.
_MARKUP = re.compile(r"[\\`*\[\]<|~&$@#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+>=]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= )")
_INDENT = "&emsp;"
_DEEPEST = 8


def document(report: Report, intro: Intro) -> str:
    return "\n\n".join([*_intro(intro), escaped(report.summary), *_body(report)])


def escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", visible(text)))


def bullets(texts: Sequence[str]) -> str:
    return "\n".join(f"- {escaped(text)}" for text in texts)


def code_block(lines: Sequence[str]) -> str:
    body = "\n".join(map(visible, lines))
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence}sql\n{body}\n{fence}"


def _intro(intro: Intro) -> Iterator[str]:
    if intro.title:
        yield f"## {escaped(intro.title)}"
    if intro.about:
        yield escaped(intro.about)
    if intro.query:
        yield code_block(intro.query)


def _body(report: Report) -> Iterator[str]:
    if report.findings:
        yield f"### {PHRASES['report.wrong']}"
        yield from (block for finding in report.findings for block in _finding(finding))
    if report.outline:
        timed = report.outline[0].time is not None
        yield f"### {PHRASES['report.outline' if timed else 'report.parts']}"
        yield bullets([_part(it, total_time(report)) for it in report.outline if timed or it.steps])
    if not report.brief:
        yield _steps(report)
    if report.alternatives is not None:
        yield from (f"### {PHRASES['report.alternatives']}", bullets(report.alternatives))
    if report.definitions:
        yield f"### {PHRASES['report.definitions']}"
        terms = report.definitions.items()
        yield "\n".join(f"- **{escaped(name)}**: {escaped(meaning)}" for name, meaning in terms)
    yield from map(escaped, () if report.brief else report.notes)


def _part(part: Part, total: float) -> str:
    if part.time is None:
        return part_text(part)
    time, of_total = duration(part.time), share(part.time, total)
    return PHRASES.say("report.timed", time=time, share=of_total, text=part_text(part))


def _steps(report: Report) -> str:
    """A table, since Markdown would number a nested list afresh."""
    rows: list[tuple[object, int, str, float | None]] = []
    for step in report.steps:
        rows += [("", heading.depth, heading.text, None) for heading in step.headings]
        rows.append((step.number, step.depth, step.text, step.time))
    if rest := outside(report):
        rows.append(("", 0, rest, report.other_time))
    total = total_time(report)
    title = "report.title" if report.plan.analyzed else "report.planned"
    titles = ("report.step", title, "report.time", "report.share")
    table = [[PHRASES[title] for title in titles], ["--:", ":--", "--:", "--:"]]
    for number, depth, text, time in rows:
        figures = [escaped(duration(time)), escaped(share(time, total))] if time else ["", ""]
        table.append([str(number), _INDENT * min(depth, _DEEPEST) + escaped(text), *figures])
    shown = 2 if report.other_time is None else 4
    return "\n".join(f"| {' | '.join(cells[:shown])} |" for cells in table)


def _finding(finding: ReportedFinding) -> Iterator[str]:
    yield escaped(finding.text)
    if finding.fix:
        yield code_block([f"{statement};" for statement in finding.fix])
    if finding.advice:
        yield escaped(finding.advice)
    if finding.rewrite:
        yield code_block((finding.rewrite + ";" * finding.is_whole).split("\n"))
    if finding.afterword:
        yield escaped(finding.afterword)
