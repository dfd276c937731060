"""Turns Lark's parse tree into syntax. Each method is named after a rule of the grammar."""

from typing import Any

from lark import Token, Transformer, v_args

from lantern.poem.pool import syntax
from lantern.poem.pool.syntax import (
    Assignment,
    Attribute,
    Column,
    Comparison,
    Condition,
    Junction,
    Literal,
    Name,
    Not,
    Table,
    Value,
)


def _unquoted(token: Token) -> str:
    if token.type not in ("STRING", "QUOTED"):
        return str(token)
    closing = token[-1]
    return token[1:-1].replace(closing * 2, closing)


def _negated_if(negation: Token | None, condition: Condition) -> Condition:
    return Not(condition) if negation else condition


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    def start(self, statement: syntax.Statement) -> syntax.Statement:
        return statement

    def create(
        self, custom: Token | None, name: Name, source: Name, given: tuple[Assignment, ...]
    ) -> syntax.Create:
        return syntax.Create(name, source, given, custom is not None)

    def drop(self, if_exists: Token | None, operator: Name, source: Name) -> syntax.Drop:
        return syntax.Drop(operator, source, if_exists is not None)

    def compose(
        self, first: Name, second: Name | None, source: Name, using: Condition | None
    ) -> syntax.Compose:
        return syntax.Compose((first, second) if second else (first,), source, using)

    def reset_operator(self, operator: Name, source: Name) -> syntax.Reset:
        return syntax.Reset(source, operator)

    def select(
        self,
        columns: tuple[Column, ...],
        joined: tuple[Table | Condition, ...],
        where: Condition | None,
        order: tuple[syntax.SortKey, ...] | None,
    ) -> syntax.Select:
        """Every join is an inner one, so ON is just more of WHERE."""
        tables = tuple(it for it in joined if isinstance(it, Table))
        tests = tuple(it for it in (*joined, where) if it and not isinstance(it, Table))
        return syntax.Select(
            columns, tables, Junction("AND", tests) if tests else None, order or ()
        )

    def star(self, table: Name | None, star: Token) -> Column:
        return Column(Attribute(table, self.name(star)))

    def sort_key(self, attribute: Attribute, direction: Token | None) -> syntax.SortKey:
        return syntax.SortKey(attribute, direction is not None and direction.type == "DESC")

    def condition(self, *conditions: Condition) -> Junction:
        return Junction("OR", conditions)

    def conjunction(self, *conditions: Condition) -> Junction:
        return Junction("AND", conditions)

    def equal(self, left: Value, right: Value) -> Comparison:
        return Comparison(left, "=", right)

    def unequal(self, left: Value, right: Value) -> Not:
        return Not(self.equal(left, right))

    def comparison(self, left: Value, no: Token | None, operator: Token, right: Value) -> Condition:
        """Equality already holds if any of several values is equal, which is what IN asks."""
        spelled = "=" if operator.type == "IN" else operator.type
        return _negated_if(no, Comparison(left, spelled, right))

    def is_null(self, value: Value, no: Token | None, null: Token) -> Condition:
        return _negated_if(no, self.equal(value, self.literal(null)))

    def literal(self, token: Token) -> Literal:
        text = _unquoted(token) if token.type == "STRING" else token.lower()
        return Literal(None if token.type == "NULL" else text, token.start_pos or 0)

    def several(self, *values: Value) -> Value:
        return syntax.Several(values) if len(values) > 1 else values[0]

    def attribute(self, first: Name, second: Name | None) -> Attribute:
        return Attribute(first, second) if second else Attribute(None, first)

    def name(self, *words: Token) -> Name:
        return Name(" ".join(map(_unquoted, words)), words[0].start_pos or 0)

    def _listed(self, *items: object) -> tuple[object, ...]:
        return items

    operator = name
    assignments = columns = order = tables = v_args(inline=True)(_listed)
    assignment = staticmethod(Assignment)
    column = staticmethod(Column)
    negated = staticmethod(Not)
    replace = staticmethod(syntax.Replace)
    reset_all = reset_source = staticmethod(syntax.Reset)
    table = staticmethod(Table)
    update = staticmethod(syntax.Update)
