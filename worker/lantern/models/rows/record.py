"""What a row model stores beside its graph. A field added later needs a default."""

from decimal import Decimal

from msgspec import Struct

GRAPH = "network.onnx"
# Longer text is cut to this many characters, in the table and in conditions alike.
LONGEST_TEXT = 200

# PostgreSQL sorts NaN above infinity, and both above every number that it can store.
_SPECIAL = {"-Infinity": "-1e200000", "Infinity": "1e200000", "NaN": "2e200000"}


class ColumnType(Struct, frozen=True):
    """A column as `lantern.row_model_columns` describes it."""

    name: str
    type: str  # A domain's base type, without modifiers.
    kind: str | None  # number, time, boolean or text; None for what a model cannot hold.
    collation: str | None = None  # As COLLATE takes it.
    locale: str | None = None  # What the database's default collation stands for, if it has that.
    bytewise: bool = True  # Values are equal only if their text is.
    labels: tuple[str, ...] = ()  # Of an enum.


class Coding(Struct):
    """A column's sampled rows laid along an axis in their order, with the NULLs at its end.

    A value takes up as much of the axis as it has rows. The network knows a column only by its
    codes, which are stretches of that axis: one value each, or many rare ones.
    """

    type: ColumnType
    values: list[str]  # Ascending: all, or else the common ones and evenly spaced others.
    starts: list[float]
    ends: list[float]
    edges: list[float]  # Between the codes, from 0 to the number of sampled rows.
    rare: float = 0  # The length of a value that is not listed; 0 if all are.
    unseen: float = 0  # The length of a value that a sample missed.
    # For each column whose value follows from this one's, the place of that value in its list, for
    # each of `values`. The place of NULL is after the last.
    determines: dict[int, list[int]] = {}


class TableState(Struct):
    """As `lantern.row_model_state` gives it: totals over a table and its partitions or children."""

    identity: str  # A restore changes this.
    pages: int
    counted: float | None  # The rows at the last VACUUM or ANALYZE.
    inserted: int
    updated: int
    deleted: int
    partial_indexes: tuple[str, ...] = ()
    has_children: bool = False


class Record(Struct):
    rows: int
    columns: list[Coding]  # In the network's order.
    state: TableState


def number(text: str) -> Decimal:
    """A number, or a moment in seconds, that sorts as it does in PostgreSQL."""
    return Decimal(_SPECIAL.get(text, text))
