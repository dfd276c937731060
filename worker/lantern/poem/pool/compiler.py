"""From one POOL statement to the SQL that carries it out."""

import msgspec

from lantern.plan.operators import operator_name
from lantern.poem.pool import edits
from lantern.poem.pool.builder import Literals
from lantern.poem.pool.names import Names, Range, Scope
from lantern.poem.pool.parser import parse
from lantern.poem.pool.queries import Queries
from lantern.poem.pool.syntax import (
    Compose,
    Create,
    Drop,
    Message,
    Mistake,
    Program,
    Reset,
    Select,
    Statement,
    Update,
)
from lantern.poem.store import Operator, Store, complete

# An edit that happens to match nothing must not look as if it had been allowed.
_MAY_EDIT = "SELECT lantern.poem_check_editor()"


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


def compile_pool(text: str, store: Store) -> Program:
    try:
        statement = parse(text)
        literals = Literals(Names(store), edits=not isinstance(statement, Select | Compose))
        statements = _sql(statement, Queries(literals))
    except Mistake as mistake:
        raise mistake.located_in(text) from None
    return Program(
        statements,
        literals.parameters,
        [_message(notice, text) for notice in literals.notices],
        _message(no_description(statement), text) if isinstance(statement, Compose) else None,
    )


def _sql(statement: Statement, queries: Queries) -> list[str]:
    match statement:
        case Select():
            return [queries.select(statement)]
        case Compose():
            return [compose(statement, queries)]
        case Create():
            return [_MAY_EDIT, *edits.create(statement, queries)]
        case Update():
            return [_MAY_EDIT, *edits.update(statement, queries)]
        case Drop():
            return [_MAY_EDIT, *edits.drop(statement, queries)]
        case Reset():
            return [_MAY_EDIT, *edits.reset(statement, queries)]


def _message(mistake: Mistake, text: str) -> Message:
    located = mistake.located_in(text)
    return Message(located.message, located.sqlstate, located.detail, located.hint)
