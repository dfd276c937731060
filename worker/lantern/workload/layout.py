"""A workload's opening or closing section, as text or as Markdown."""

from lantern.render.markdown import code_block, escaped
from lantern.render.wrapping import visible, wrap
from lantern.workload.telling import Section


def text(section: Section, width: int) -> str:
    lines = [section.title, *wrap(section.text, width)]
    for number, item in enumerate(section.items, 1):
        margin = " " * len(mark := f"{number}. ")
        lines += [""] * bool(item.fix or item.advice) + wrap(item.text, width, mark, margin)
        lines += [f"{margin}  {visible(statement)};" for statement in item.fix]
        lines += wrap(item.advice, width, margin, margin) if item.advice else []
    return "\n".join(lines)


def markdown(section: Section) -> str:
    blocks = [f"## {section.title}", escaped(section.text)]
    for number, item in enumerate(section.items, 1):
        blocks.append(f"**{number}.** {escaped(item.text)}")
        blocks += [code_block([f"{statement};" for statement in item.fix])] if item.fix else []
        blocks += [escaped(item.advice)] if item.advice else []
    return "\n\n".join(blocks)
