"""Turns Lark's parse tree into syntax. Each method is named after a rule of the grammar."""

import re
from typing import Any

from lark import Token, Transformer, v_args

from lantern.poem.pool import syntax
from lantern.poem.pool.names import Names, source_key
from lantern.poem.pool.syntax import (
    Assignment,
    Attribute,
    Column,
    Comparison,
    Condition,
    Junction,
    Literal,
    Mistake,
    Name,
    Not,
    Table,
    Value,
    did_you_mean,
    one_of,
    shortened,
)
from lantern.poem.store import PLACEHOLDERS

_CHOICES = {"type": ("unary", "binary"), "cond": ("true", "false")}
_BETWEEN_DOLLARS = re.compile(r"\$([\w{}]{2,12})\$")
_MAX_NOTICES = 10


class Literals:
    def __init__(self, names: Names, *, edits: bool) -> None:
        self.names = names
        self.notices: list[Mistake] = []
        self._edits = edits
        self._numbers: dict[str | None, int] = {}

    @property
    def parameters(self) -> list[str | None]:
        return list(self._numbers)

    def bind(self, text: str | None) -> str:
        return f"${self._numbers.setdefault(text, len(self._numbers) + 1)}"

    def literal(self, literal: Literal, role: tuple[str, str] | None) -> str:
        """`role` is the source and the attribute that the literal is a value of, if known."""
        if not literal.text or not role:
            return self.bind(literal.text)
        return self.bind(self._checked(Name(literal.text, literal.at), *role))

    def _checked(self, given: Name, source: str, attribute: str) -> str:
        if attribute in _CHOICES:
            return _chosen(given, attribute)
        if attribute in ("name", "target"):
            return self._operator(given, source)
        if attribute == "desc" and self._edits:
            self._notice_false_placeholders(given)
        return source_key(given.text) if attribute == "source" else given.text

    def _operator(self, name: Name, source: str) -> str:
        """An edit that names no operator is an error. A question just has no answer."""
        if self._edits:
            return self.names.operator(source, name)
        key = self.names.key(source, name.text)
        if not self.names.exists(source, key) and len(self.notices) < _MAX_NOTICES:
            self.notices.append(self.names.missing(source, name))
        return key

    def _notice_false_placeholders(self, description: Name) -> None:
        known = {it.lower(): f"${it}$" for it in PLACEHOLDERS}
        for word in _BETWEEN_DOLLARS.findall(description.text):
            if word not in PLACEHOLDERS and len(self.notices) < _MAX_NOTICES:
                message = f"${word}$ is not a placeholder, so it will be shown as it is"
                hint = did_you_mean(re.sub("[_{}]", "", word.lower()), known)
                detail = one_of(known.values())
                self.notices.append(
                    Mistake(message, description.at, "00000", detail=detail, hint=hint)
                )


def _chosen(given: Name, attribute: str) -> str:
    choices, text = _CHOICES[attribute], given.text.strip().lower()
    if text in choices:
        return text
    raise Mistake(
        f'invalid value for {attribute.upper()}: "{shortened(given.text)}"',
        given.at,
        "22023",
        detail=one_of(f"'{it}'" for it in choices),
        hint=did_you_mean(text, choices),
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
