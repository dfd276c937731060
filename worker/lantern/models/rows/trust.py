"""Whether a model still describes its table."""

from collections.abc import Sequence

from lantern.models.bundle import ModelError
from lantern.models.rows.record import ColumnType, Record, TableState

MOST_CHANGE = 0.2  # As a share of the rows that the table had.
_SPARE_PAGES = 8  # A small table grows by whole pages, and by several at once.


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
    grown = now.pages - then.pages - _SPARE_PAGES
    shrunk = then.pages - now.pages if now.counted is None else 0
    return record.rows * max(grown, shrunk, 0) / max(then.pages, 1)
