"""What a row model stores beside its graph, and whether that still describes its table.

A field added later needs a default.
"""

from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct

from lantern.extras.bundle import ModelError

GRAPH = "network.onnx"
# Longer text is cut to this many characters, in the table and in conditions alike.
LONGEST_TEXT = 200

# PostgreSQL sorts NaN above infinity, and both above every number that it can store.
_SPECIAL = {"-Infinity": "-1e200000", "Infinity": "1e200000", "NaN": "2e200000"}

MOST_CHANGE = 0.2  # As a share of the rows that the table had.
_SPARE_PAGES = 8  # A small table grows by whole pages, and by several at once.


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
    filenode: int | None = None  # A rewrite changes this, and the pages that the same rows take.


class Record(Struct):
    rows: int
    columns: list[Coding]  # In the network's order.
    state: TableState


def number(text: str) -> Decimal:
    """A number, or a moment in seconds, that sorts as it does in PostgreSQL."""
    return Decimal(_SPECIAL.get(text, text))


def outdated(detail: str) -> ModelError:
    return ModelError(
        "the table's row model is out of date",
        detail=detail,
        hint="Train it again with: lantern learn rows TABLE",
    )


def require_same_columns(record: Record, today: Sequence[ColumnType | None]) -> list[ColumnType]:
    if len(today) != len(record.columns):
        raise outdated("It was installed with other columns than it was trained on.")
    kept = []
    for coding, column in zip(record.columns, today, strict=True):
        if column is None:
            raise outdated(f'The column "{coding.type.name}" has been dropped.')
        if not _is_alike(coding.type, column):
            raise outdated(f'The type or collation of the column "{column.name}" has changed.')
        kept.append(column)
    return kept


def require_same_order(then: ColumnType, now: ColumnType) -> None:
    """A restore may bring another locale, in which texts are as equal but sort otherwise."""
    if then.locale != now.locale:
        raise outdated(f'The column "{now.name}" was learned under the locale {then.locale}.')


def changed_rows(record: Record, now: TableState) -> float:
    """About how many rows have been added, changed or removed since the training."""
    return max(_written(record, now), _recounted(record, now), _resized(record, now))


def _is_alike(then: ColumnType, now: ColumnType) -> bool:
    same_type = set(then.labels) <= set(now.labels) if then.labels else then.type == now.type
    return same_type and then.collation == now.collation


def _written(record: Record, now: TableState) -> int:
    """By the server's counters, which a restore, a crash or a standby starts from zero."""
    then = record.state
    if now.identity != then.identity:
        # The restore itself inserted the rows.
        return max(now.inserted - record.rows, 0) + now.updated + now.deleted
    counts = (now.inserted, now.updated, now.deleted)
    return sum(map(_since, (then.inserted, then.updated, then.deleted), counts))


def _since(old: int, count: int) -> int:
    """A counter falls to zero in a reset, and by its share when a partition is dropped."""
    return count - old if count >= old else min(count, old - count)


def _recounted(record: Record, now: TableState) -> float:
    if now.counted is None or now.counted == record.state.counted:
        return 0
    return abs(now.counted - record.rows)


def _resized(record: Record, now: TableState) -> float:
    """VACUUM FULL and a restore shrink a table too, but VACUUM FULL also counts its rows."""
    then = record.state
    if now.identity != then.identity:
        return abs(now.inserted - record.rows) if now.inserted and now.counted is None else 0
    grown = now.pages - then.pages - _SPARE_PAGES if then.filenode in (None, now.filenode) else 0
    shrunk = then.pages - now.pages if now.counted is None else 0
    return record.rows * max(grown, shrunk, 0) / max(then.pages, 1)
