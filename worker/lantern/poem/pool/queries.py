"""Values, conditions and SELECTs as SQL. Every text of the user's becomes a parameter."""

from collections.abc import Iterator, Sequence
from itertools import count

from msgspec import Struct

from lantern.plan.operators import operator_name
from lantern.poem.pool.builder import Literals
from lantern.poem.pool.names import ATTRIBUTES, LISTS, Range, Scope
from lantern.poem.pool.syntax import (
    LIMIT_EXCEEDED,
    SYNTAX_ERROR,
    Attribute,
    Column,
    Comparison,
    Condition,
    Junction,
    Literal,
    Mistake,
    Not,
    Replace,
    Select,
    Several,
    Table,
    Value,
)

MAX_JOINED = 4

# Taken for an alias, these would silently turn an outer join into an inner one.
_OTHER_JOINS = ("left", "right", "full", "natural", "cross")


class Expression(Struct, frozen=True):
    """SQL for one value. Subqueries and lists have several, which come from the FROM items."""

    sql: str
    items: tuple[str, ...] = ()
    places: tuple[str, ...] = ()  # What keeps those values in order.


class Queries:
    def __init__(self, literals: Literals) -> None:
        self.literals = literals
        self.names = literals.names
        self._numbers = count(1)

    def new_range(self, source: str, label: str, *spellings: str) -> Range:
        return Range(f"t{next(self._numbers)}", source, label, (label, *spellings))

    def scope(self, tables: Sequence[Table], outer: Scope | None = None) -> Scope:
        if len(tables) > MAX_JOINED:
            message = f"a SELECT cannot join more than {MAX_JOINED} sources"
            raise Mistake(message, tables[MAX_JOINED].source.at, LIMIT_EXCEEDED)
        ranges: dict[str, Range] = {}
        for table in tables:
            name = table.alias or table.source
            label = operator_name(name.text)
            if table.alias and label in _OTHER_JOINS:
                raise Mistake("POOL has only inner joins", name.at, "0A000")
            if label in ranges:
                hint = "Give each its own alias with AS."
                raise Mistake(f'"{label}" is named more than once', name.at, "42712", hint=hint)
            ranges[label] = self.new_range(self.names.source(table.source), label)
        return Scope(tuple(ranges.values()), outer)

    def in_source(self, it: Range) -> str:
        return f"{it.alias}.source = {self.literals.bind(it.source)}"

    def select(self, select: Select, outer: Scope | None = None) -> str:
        """A query of one text column. A lone list attribute gives a row for each of its values."""
        scope = self.scope(select.tables, outer)
        columns = _expanded(select.columns, scope)
        keys = [f"{it.alias}.name" for it in scope.ranges]
        if len(columns) > 1:
            result = self._object(columns)
        else:
            _, owner, attribute = columns[0]
            result = owner.value(attribute)
            if attribute in LISTS and owner in scope.ranges:
                keys.append(owner.place(attribute))
        items = ", ".join(f"{it.objects()}, {it.spread()}" for it in scope.ranges)
        tests = [*map(self.in_source, scope.ranges), self.condition(select.where, scope)]
        order = [*_sort_keys(select, scope), *keys]
        return (
            f"SELECT {result} FROM {items} WHERE {' AND '.join(tests)}"
            f" GROUP BY 1, {', '.join(keys)} ORDER BY {', '.join(order)}"
        )

    def _object(self, columns: list[tuple[str, Range, str]]) -> str:
        """Built from parts, because jsonb would reorder the keys and json pads them."""
        members = ", ".join(
            f"to_json({self.literals.bind(label)}) || ': ' ||"
            f" coalesce(to_json({owner.whole(attribute)})::text, 'null')"
            for label, owner, attribute in columns
        )
        return f"'{{' || array_to_string(ARRAY[{members}], ', ') || '}}'"

    def condition(self, condition: Condition | None, scope: Scope) -> str:
        """Never null: an operator with no alias has an alias other than 'x'."""
        match condition:
            case None:
                return "true"
            case Not():
                return f"(NOT {self.condition(condition.condition, scope)})"
            case Junction():
                parts = (self.condition(it, scope) for it in condition.conditions)
                return f"({f' {condition.operator} '.join(parts)})"
            case Comparison():
                return self._comparison(condition, scope)

    def _comparison(self, test: Comparison, scope: Scope) -> str:
        left = self._operand(test.left, test.right, test.operator, scope)
        right = self._operand(test.right, test.left, test.operator, scope)
        asks_for_null = any(
            isinstance(it, Literal) and not it.text for it in (test.left, test.right)
        )
        if asks_for_null and test.operator == "=":
            sql = f"(coalesce({left.sql}, '') = coalesce({right.sql}, ''))"
        else:
            sql = f"({left.sql} {test.operator} {right.sql} IS TRUE)"
        items = left.items + right.items
        return f"EXISTS (SELECT FROM {', '.join(items)} WHERE {sql})" if items else sql

    def _operand(self, value: Value, other: Value, operator: str, scope: Scope) -> Expression:
        """A value is read as the attribute that it is compared with, so names ignore case."""
        if not isinstance(other, Attribute):
            return self.value(value, scope)
        owner, attribute = scope.resolve(other)
        if operator == "=" and _is_written_out(value):
            return self.value(value, scope, (owner.source, attribute))
        plain = self.value(value, scope)
        if attribute in ("alias", "defn", "desc"):
            return plain
        return Expression(f"lantern.poem_key({plain.sql})", plain.items)

    def value(self, value: Value, scope: Scope, role: tuple[str, str] | None = None) -> Expression:
        """`role` is the source and the attribute that a literal is a value of."""
        match value:
            case Literal():
                return Expression(self.literals.literal(value, role))
            case Attribute():
                return Expression(Range.value(*scope.resolve(value)))
            case Replace():
                parts = [self.value(it, scope) for it in (value.subject, value.old, value.new)]
                return Expression(
                    f"replace({', '.join(it.sql for it in parts)})",
                    tuple(item for it in parts for item in it.items),
                    tuple(place for it in parts for place in it.places),
                )
            case Several():
                return self._unnested(self.array(value.values, scope, role))
            case Select():
                _check_one_column(value)
                return self._unnested(f"ARRAY({self.select(value, scope)})")

    def array(
        self, values: Sequence[Value], scope: Scope, role: tuple[str, str] | None = None
    ) -> str:
        """All that the values give, in order."""
        parts = [self.value(it, scope, role) for it in values]
        if not any(it.items for it in parts):
            return f"ARRAY[{', '.join(it.sql for it in parts)}]"
        return f"({' || '.join(map(_as_array, parts))})"

    def _unnested(self, array: str) -> Expression:
        alias = f"v{next(self._numbers)}"
        item = f"unnest({array}) WITH ORDINALITY AS {alias}(value, place)"
        return Expression(f"{alias}.value", (item,), (f"{alias}.place",))


def _sort_keys(select: Select, scope: Scope) -> Iterator[str]:
    """An attribute of an outer statement is the same in every row, so it orders nothing."""
    for key in select.order:
        owner, attribute = scope.resolve(key.attribute)
        if owner in scope.ranges:
            yield f"min({owner.value(attribute)}){' DESC' * key.descending}"


def _as_array(it: Expression) -> str:
    if not it.items:
        return f"ARRAY[{it.sql}]"
    return f"ARRAY(SELECT {it.sql} FROM {', '.join(it.items)} ORDER BY {', '.join(it.places)})"


def _is_written_out(value: Value) -> bool:
    if isinstance(value, Several):
        return all(map(_is_written_out, value.values))
    return isinstance(value, Literal)


def _check_one_column(subquery: Select) -> None:
    last = subquery.columns[-1].attribute.name
    if len(subquery.columns) > 1 or last.text == "*":
        raise Mistake("a subquery must select only one attribute", last.at, SYNTAX_ERROR)


def _expanded(columns: Sequence[Column], scope: Scope) -> list[tuple[str, Range, str]]:
    """Each column's key in the result, its range and its attribute."""
    found: dict[str, tuple[Range, str]] = {}
    for column in columns:
        for owner, attribute in _meant_by(column.attribute, scope):
            usual = f"{owner.label}.{attribute}" if len(scope.ranges) > 1 else attribute
            label = column.label.text if column.label else usual
            if found.setdefault(label, (owner, attribute)) != (owner, attribute):
                at = (column.label or column.attribute.name).at
                raise Mistake(f'"{label}" names two different attributes', at, "42701")
    return [(label, *it) for label, it in found.items()]


def _meant_by(column: Attribute, scope: Scope) -> list[tuple[Range, str]]:
    if column.name.text != "*":
        return [scope.resolve(column)]
    owners = [scope.named(column.table)] if column.table else scope.ranges
    return [(owner, attribute) for owner in owners for attribute in ATTRIBUTES]
