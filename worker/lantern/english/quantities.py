"""Times, sizes and shares as a person would write them."""


def digits(count: float) -> str:
    whole = int(count + 0.5)
    return str(whole) if whole < 1000 else f"{whole:,}"


def duration(milliseconds: float) -> str:
    if milliseconds < 0.05:
        return "<0.1 ms"
    if milliseconds < 99.95:
        return f"{milliseconds:.1f} ms"
    if milliseconds < 999.5:
        return f"{milliseconds:.0f} ms"
    if milliseconds < 9995:
        return f"{milliseconds / 1000:.2f} s"
    if milliseconds < 120_000:
        return f"{milliseconds / 1000:.1f} s"
    if milliseconds < 7_200_000:
        return f"{milliseconds / 60_000:.1f} min"
    return f"{milliseconds / 3_600_000:.1f} h"


def size(kilobytes: float) -> str:
    if kilobytes < 1024:
        return f"{kilobytes:,.0f} kB"
    amount, unit = (kilobytes / 1024, "MB") if kilobytes < 1024**2 else (kilobytes / 1024**2, "GB")
    return f"{amount:.1f} {unit}" if amount < 9.95 else f"{amount:,.0f} {unit}"


def rough_size(octets: float, figures: int = 1) -> str:
    """An index's size is a guess, which is good for one digit."""
    amount, unit = size(octets / 1024).replace(",", "").split()
    if unit == "kB" and float(amount) >= 950:
        amount, unit = "1", "MB"
    return f"{float(f'{float(amount):.{figures}g}'):,g} {unit}"


def cost(estimate: float) -> str:
    return f"{estimate:,.0f}" if estimate >= 10 else f"{estimate:.1f}"


def share(part: float, whole: float) -> str:
    """Never rounds a part to nothing or to the whole."""
    percent = 100 * part / whole if whole else 0
    if percent < 0.95:
        return "<1%"
    return ">99%" if 99 < percent < 100 else f"{int(percent + 0.5)}%"


def in_words(quantity: str) -> str:
    """A rounded quantity for use in a sentence rather than a table."""
    return quantity.replace("<", "under ").replace(">", "over ")
