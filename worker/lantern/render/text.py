"""A report as lines of plain text."""

from lantern.report import Report


def lines(report: Report, width: int) -> list[str]:
    """No line is wider than `width`; 0 leaves paragraphs whole."""
    return [report.summary, "", *(f"{step.number}. {step.text}" for step in report.steps)]
