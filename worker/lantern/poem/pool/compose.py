"""COMPOSE: the template of one operator, or of an auxiliary operator and its critical one."""

import msgspec

from lantern.poem.pool.mistakes import Mistake
from lantern.poem.pool.queries import Queries
from lantern.poem.pool.scope import Range, Scope
from lantern.poem.pool.syntax import Compose
from lantern.poem.store import Operator, operator_name
from lantern.poem.template import complete


def compose(statement: Compose, queries: Queries) -> str:
    """Takes the first description of each operator that USING allows, so that it repeats."""
    source = queries.names.source(statement.source)
    operators = queries.names.store.operators(source)
    keys = [queries.names.operator(source, name) for name in statement.operators]
    if len(keys) == 2:
        _check_pair(keys[0], keys[1], operators, statement.operators[0].at)
    ranges = tuple(
        queries.new_range(source, key, operator_name(name.text))
        for key, name in zip(keys, statement.operators, strict=True)
    )
    bind = queries.literals.bind
    items = (_candidates(it, bind(_templates(operators[it.label]))) for it in ranges)
    tests = [f"{queries.in_source(it)} AND {it.alias}.name = {bind(it.label)}" for it in ranges]
    tests.append(queries.condition(statement.using, Scope(ranges)))
    template = " || ' and ' || ".join(f"{it.alias}_desc.template" for it in ranges)
    return (
        f"SELECT {template} FROM {', '.join(items)} WHERE {' AND '.join(tests)}"
        f" ORDER BY {', '.join(it.place('desc') for it in ranges)} LIMIT 1"
    )


def no_description(statement: Compose) -> Mistake:
    message = "no description satisfies USING" if statement.using else "there is no description"
    hint = f"SELECT name, desc FROM {operator_name(statement.source.text)} lists the descriptions."
    return Mistake(message, statement.operators[-1].at, "P0002", hint=hint)


def _templates(operator: Operator) -> str:
    descriptions = operator.user or operator.classic or operator.plain
    rows = [
        {"value": description, "template": complete(description, operator), "place": place}
        for place, description in enumerate(descriptions)
    ]
    return msgspec.json.encode(rows).decode()


def _candidates(it: Range, templates: str) -> str:
    return (
        f"{it.objects()}, {it.spread('target')}, json_to_recordset({templates}::json)"
        f" AS {it.alias}_desc(value text, template text, place integer)"
    )


def _check_pair(first: str, second: str, operators: dict[str, Operator], at: int) -> None:
    targets = operators[first].targets
    if second in targets:
        return
    if first in operators[second].targets:
        hint = f"The auxiliary operator comes first: COMPOSE {second}, {first}."
    else:
        hint = f'The targets of "{first}" are: {", ".join(targets) or "none"}.'
    detail = "Expected an auxiliary operator, then one of its targets."
    raise Mistake(
        f'"{first}" is not auxiliary to "{second}"', at, "42809", detail=detail, hint=hint
    )
