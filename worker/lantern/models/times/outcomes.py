"""What the model of plans can answer."""

from msgspec import Struct


class Prediction(Struct, frozen=True):
    """Milliseconds. About nine runs in ten end between `low` and `high`."""

    time: float
    low: float
    high: float | None  # None if runs that long were cut short, so that nobody saw them end.


class Unfamiliar(Struct, frozen=True):
    """Why there is no prediction."""

    reason: str  # large, small, operator, table, function, write or shape.
    name: str = ""


Outcome = Prediction | Unfamiliar
