"""Which values stood for a statement's parameters."""

from collections.abc import Mapping, Sequence

from lantern.english.catalogue import PHRASES

_MOST_VALUES = 8
_LONGEST_VALUE = 80


def values_told(drawn: Sequence[int], values: Mapping[int, str], is_rare: bool) -> str:
    told = [
        PHRASES.say("parameters.value", number=f"${it}", value=_short(values[it])) for it in drawn
    ]
    key = "parameters.rare" if is_rare else "parameters.common"
    return PHRASES.say(key, values=PHRASES.series(told, _MOST_VALUES)) if told else ""


def _short(sql: str) -> str:
    """Without the cast and the call that only serve the planner."""
    if sql.startswith("(SELECT NULL"):
        return PHRASES["parameters.unknown"]
    value = sql.rpartition("::")[0] or sql
    value = value[len("concat(") : -1] if value.startswith("concat(") else value
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}..."
