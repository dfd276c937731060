"""Expressions as a person would write them in SQL: no cast noise, no needless parentheses."""

import re
from typing import Final

from lantern.english.catalogue import Phrasebook
from lantern.narration.acts import Layout
from lantern.narration.lineage import Lineage, Value
from lantern.narration.names import Names, is_made_up
from lantern.plan.expression import (
    IMPLICIT_CASTS,
    INTEGER_TYPES,
    KEYWORD_OPERATORS,
    NUMBER_TYPES,
    Call,
    Cast,
    Column,
    Expression,
    Junction,
    Literal,
    Operation,
    Phrase,
    Prefixed,
    Selection,
    SubqueryUse,
    Symbol,
    Tested,
    without_implicit_casts,
)
from lantern.plan.expression_parser import parse
from lantern.plan.subplans import Subplans
from lantern.plan.tree import Plan

MOST_ITEMS: Final = 12
SOME_WINDOW: Final = "(...)"  # Its step tells the window; EXPLAIN's "(?)" or "w1" says nothing.
_LONGEST_LITERAL: Final = 400
_LONGEST_FORMULA: Final = 400
_LONGEST_UNPARSED: Final = 100_000
_EXTRACTED: Final = (
    '"extracted from '  # As extras/hybrid/stage.py names the column of an extraction.
)
_NUMBER: Final = re.compile(r"'-?\d+(?:\.\d+)?'")

# How tightly things bind. Operators that are not listed always get parentheses inside another.
_LOOSE, _JUNCTION, _COMPARISON, _OTHER, _SUM, _PRODUCT, _TIGHT = range(7)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "%": _PRODUCT}
_BINDING |= dict.fromkeys(("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"), _COMPARISON)


class Quoter:
    def __init__(self, plan: Plan, layout: Layout, names: Names, phrases: Phrasebook) -> None:
        self._written_casts = plan.root.facts.casts if plan.root.facts else None
        self.subplans = Subplans(plan)
        self.lineage = Lineage(plan, layout)
        self.names = names
        self._in_formula = False
        self._layout = layout
        self._phrases = phrases

    def step(self, use: SubqueryUse) -> str:
        top = self.subplans.by_name.get(use.name)
        if top is None or top not in self._layout.source:
            return self._phrases["subquery.unknown"]
        return self._phrases.say("input.step", number=self._layout.source[top].number)

    def _result(self, use: SubqueryUse) -> str:
        if use.column > 1 or (use.column and self.subplans.has_several_columns(use.name)):
            return self._phrases.say("subquery.column", number=use.column, step=self.step(use))
        return self._phrases.say("subquery.result", step=self.step(use))

    def sql(self, expression: Expression, within: int = _LOOSE) -> str:
        """`within` is the least binding that needs no parentheses where the text will stand."""
        if isinstance(expression, Column):
            return self._column(expression, within)
        if isinstance(expression, Literal):
            return self.literal(expression)
        if isinstance(expression, Cast) and self.is_noise(expression):
            return self.sql(expression.operand, within)
        text, binding = self._compound(expression)
        return text if binding >= within else f"({text})"

    def _column(self, column: Column, within: int) -> str:
        """A value goes by the user's name for it, or else by the step that made it."""
        value = self.lineage.values.get((column.qualifier, column.name))
        if value is None:
            return self.names.column(column.qualifier, column.name)
        if not is_made_up(column.qualifier):
            name = self.names.column(column.qualifier, column.name)
            self.lineage.shown.setdefault(value.step, {})[name] = value
            return name
        # A table's own column needs no step to tell it from others.
        is_here = value.step == self.names.act.number or bool(value.node.alias and value.copied())
        formula = self.formula(value, within if is_here else _TIGHT)
        if formula is None and is_here:
            told = self._phrases.say("end.numbered_column", number=value.column)
        elif formula is None or (not is_here and isinstance(parse(value.formula() or ""), Literal)):
            step = self._phrases.say("input.step", number=value.step)
            told = self._phrases.say("subquery.column", number=value.column, step=step)
        elif is_here:
            return formula
        else:
            told = self.names.of_step(formula, value.step)
        return told if within <= _OTHER else f"({told})"

    def formula(self, value: Value, within: int = _LOOSE) -> str | None:
        """None if it has none that is fit to show. One formula is never put into another."""
        text = value.formula()
        if text is None or len(text) > _LONGEST_FORMULA or self._in_formula:
            return None
        self._in_formula = True
        told = self.sql(parse(text), within)
        self._in_formula = False
        return told

    def is_noise(self, cast: Cast) -> bool:
        written = self._written_casts
        if cast.type not in IMPLICIT_CASTS:
            return False
        return not written or cast.type not in written or isinstance(cast.operand, Literal)

    def ordered(self, expression: Expression, within: int = _OTHER) -> str:
        """A value whose order matters. Without facts, any cast on it may be the user's."""
        if self._written_casts is None and isinstance(expression, Cast):
            if isinstance(expression.operand, Column):
                return self._cast(expression)
        return self.value(expression, within)

    def key(self, expression: Expression) -> str:
        """A sort or group key. None is constant, so a literal can only be a carried one."""
        if isinstance(expression, Literal):
            expression = Literal(expression.text, expression.type, carried=True)
        return self.ordered(expression, _LOOSE)

    def operand(self, expression: Expression) -> str:
        """One side of a comparison that is told in English."""
        return self.value(expression, _OTHER)

    def value(self, expression: Expression, within: int = _LOOSE) -> str:
        """An expression that stands in a sentence, where a subquery's name needs no brackets."""
        if not isinstance(expression, (Column, Literal)):
            if use := self.subquery(expression):
                return self._result(use)
        return self.sql(expression, within)

    def subquery(self, expression: Expression) -> SubqueryUse | None:
        resolved = self.subplans.resolve(without_implicit_casts(expression))
        return resolved if isinstance(resolved, SubqueryUse) else None

    def literal(self, literal: Literal) -> str:
        text = literal.text
        if literal.carried:
            value = self.literal(Literal(text, literal.type))
            return self._phrases.say("table.constant_column", value=value)
        if len(text) > _LONGEST_LITERAL:
            start, count = text[: _LONGEST_LITERAL // 4], f"{len(literal.value):,}"
            return self._phrases.say("condition.cut_literal", start=start, count=count)
        if literal.type in NUMBER_TYPES or literal.type.startswith("numeric("):
            return text[1:-1] if _NUMBER.fullmatch(text) else text
        return f"interval {text}" if literal.type.startswith("interval") else text

    def listing(self, items: list[str]) -> str:
        if len(items) <= MOST_ITEMS:
            return ", ".join(items)
        return self._phrases.series(items, MOST_ITEMS)

    def _compound(self, expression: Expression) -> tuple[str, int]:
        match expression:
            case Call(name, arguments, brackets):
                if name in ("EXISTS", "ARRAY") and len(arguments) == 1:
                    if isinstance(use := arguments[0], SubqueryUse):
                        return f"{name}({self.step(use)})", _TIGHT
                spelled = [self.sql(argument) for argument in arguments]
                if (
                    name == "COALESCE"
                    and arguments
                    and self._extracted(arguments[-1]) == spelled[0]
                ):
                    return spelled[0], _TIGHT  # A column that a hybrid query fills in.
                inside = self.listing(spelled)
                if name[:1] == '"' and name[1:-1].isalpha() and name.islower():
                    name = name[1:-1]  # Quoted only because it is a keyword, as "substring" is.
                return f"{name}{brackets[:1]}{inside}{brackets[1:]}", _TIGHT
            case Operation():
                return self._operation(expression)
            case Junction(operator, terms):
                return f" {operator} ".join([self.sql(t, _COMPARISON) for t in terms]), _JUNCTION
            case Cast():
                return self._cast(expression), _TIGHT
            case Prefixed(operand, "-"):
                return f"-{self.sql(operand, _TIGHT)}".replace("--", "- -", 1), _SUM
            case Prefixed(Operation(left, "=", right), "ANY") if among := self.subquery(right):
                results = self._phrases.say("subquery.results", step=self.step(among))
                return f"{self.sql(left, _OTHER)} IN ({results})", _COMPARISON
            case Prefixed(operand, operator):
                return f"{operator} {self.sql(operand, _TIGHT)}", _COMPARISON
            case Tested(operand, test):
                return f"{self.sql(operand, _OTHER)} {test}", _COMPARISON
            case Selection(operand, selector):
                whole = self.sql(operand, _TIGHT)
                field = isinstance(selector, Symbol) and not isinstance(operand, Selection)
                return (f"({whole})" if field else whole) + self.sql(selector), _TIGHT
            case Phrase():
                return self._phrase(expression), _TIGHT if expression.closed else _LOOSE
        return self._mention(expression)

    def _cast(self, cast: Cast) -> str:
        inside = self.sql(cast.operand, _TIGHT)
        return f"CAST({inside} AS {cast.type})" if inside[-1:] == "'" else f"{inside}::{cast.type}"

    def _mention(self, expression: Expression) -> tuple[str, int]:
        resolved = self.subplans.resolve(expression)
        if isinstance(resolved, Symbol) and len(resolved.text) > _LONGEST_UNPARSED:
            start, count = resolved.text[:_LONGEST_LITERAL], f"{len(resolved.text):,}"
            return self._phrases.say("condition.cut_expression", start=start, count=count), _TIGHT
        if isinstance(resolved, Symbol):
            return resolved.text, _TIGHT
        if isinstance(resolved, SubqueryUse):
            return self._result(resolved), _LOOSE
        return self.sql(resolved), _TIGHT if isinstance(resolved, (Call, Column)) else _LOOSE

    def _operation(self, operation: Operation) -> tuple[str, int]:
        if attribute := self._extracted(operation):
            return attribute, _TIGHT
        binding = _BINDING.get(operation.operator, _OTHER)
        arithmetic = binding >= _SUM
        left = self.sql(operation.left, binding if arithmetic else _tighter(binding))
        dividend = operation.left
        if operation.operator == "/" and isinstance(dividend, Cast):
            left = self._cast(dividend)  # Without it, this would read as integer division.
        elif operation.operator == "/" and isinstance(dividend, Literal):
            if isinstance(operation.right, Cast) and left.lstrip("-").isdecimal():
                exact = dividend.type in NUMBER_TYPES and dividend.type not in INTEGER_TYPES
                left += f"::{dividend.type}" if exact else ""
        operator = KEYWORD_OPERATORS.get(operation.operator, operation.operator)
        if operation.quantifier:
            return (
                f"{left} {operator} {operation.quantifier} ({self.sql(operation.right)})",
                _COMPARISON,
            )
        return f"{left} {operator} {self.sql(operation.right, _tighter(binding))}", binding

    def _extracted(self, value: Expression) -> str:
        """An attribute of a hybrid query, by the name that the query gave it."""
        if not isinstance(value, Operation) or value.operator != "->>":
            return ""
        found, key = value.left, value.right
        if isinstance(found, Column) and isinstance(key, Literal):
            if found.name.startswith(_EXTRACTED):
                alias = found.name[len(_EXTRACTED) : -1].replace('""', '"')
                return f"{self.names.quote(alias)}.{self.names.quote(key.value)}"
        return ""

    def _phrase(self, phrase: Phrase) -> str:
        words: list[str] = []
        before: Expression | str = ""
        for part in phrase.parts:
            if isinstance(part, str):
                words.append(part)
            elif before == "OVER" and _names_no_window(part):
                words.append(SOME_WINDOW)
            else:
                fenced = before in ("WHEN", "THEN", "ELSE", "WHERE", "DISTINCT")
                words.append(self.sql(part, _JUNCTION if fenced else _TIGHT))
            before = part
        if ":" in words and len(words) <= 3:  # An array slice.
            return "".join(words)
        return " ".join(words)


def _tighter(binding: int) -> int:
    return _TIGHT if binding == _OTHER else binding + 1


def _names_no_window(window: Expression) -> bool:
    return isinstance(window, Column) or window == Call("", [Phrase(["?"], closed=True)])
