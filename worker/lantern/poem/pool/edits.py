"""CREATE, UPDATE, DROP and RESET as calls of the store's editing functions."""

from collections.abc import Sequence

from lantern.poem.pool.names import LISTS, Range, Scope, attribute_named, source_key
from lantern.poem.pool.queries import Queries
from lantern.poem.pool.syntax import (
    INVALID_DEFINITION,
    SYNTAX_ERROR,
    Assignment,
    Attribute,
    Create,
    Drop,
    Literal,
    Mistake,
    Replace,
    Reset,
    Update,
    Value,
)

_MANDATORY = {"type": "TYPE = 'unary' or TYPE = 'binary'", "desc": "DESC = 'what it does'"}


def create(statement: Create, queries: Queries) -> list[str]:
    source, name = queries.names.new_operator(
        statement.source, statement.operator, custom=statement.custom
    )
    given = _by_attribute(statement.assignments, Scope())
    for attribute, example in _MANDATORY.items():
        if attribute not in given:
            message = f'operator "{name}" needs a {attribute.upper()}'
            at = statement.operator.at
            raise Mistake(message, at, INVALID_DEFINITION, detail=f"Expected {example}.")
    arguments = {
        attribute: _argument(attribute, _assigned(attribute, values, source, Scope(), queries))
        for attribute, values in given.items()
    }
    key = f"{queries.literals.bind(source)}, {queries.literals.bind(name)}"
    return [
        f"SELECT lantern.poem_create({key}, {arguments['type']}), {_change(key, arguments)}",
        "SELECT 'CREATE POPERATOR'",
    ]


def update(statement: Update, queries: Queries) -> list[str]:
    """Locks first, so that the new values come from what other editors have committed."""
    scope = queries.scope([statement.table])
    (it,) = scope.ranges
    test = queries.condition(statement.where, scope)
    arguments = {}
    for attribute, values in _by_attribute(statement.assignments, scope).items():
        new = _assigned(attribute, values, it.source, scope, queries)
        arguments[attribute] = _argument(attribute, _updated(attribute, new, it, test))
        if len(values) == 1 and _is_revision(values[0], attribute, scope):
            arguments[attribute] = f"nullif({arguments[attribute]}, {_present(attribute, it)})"
    key = f"{it.alias}.source, {it.alias}.name"
    matching = (
        f"FROM {it.objects()} WHERE {queries.in_source(it)}"
        f" AND EXISTS (SELECT FROM {it.spread()} WHERE {test})"
    )
    return [
        f"SELECT lantern.poem_lock({key}) {matching} ORDER BY {it.alias}.name",
        f"SELECT 'UPDATE ' || count({_change(key, arguments)}) {matching}",
    ]


def drop(statement: Drop, queries: Queries) -> list[str]:
    names, bind = queries.names, queries.literals.bind
    if statement.if_exists:
        source = source_key(statement.source.text)
        name = names.key(source, statement.operator.text)
    else:
        source = names.source(statement.source)
        name = names.operator(source, statement.operator)
    return [f"SELECT lantern.poem_drop({bind(source)}, {bind(name)})", "SELECT 'DROP POPERATOR'"]


def reset(statement: Reset, queries: Queries) -> list[str]:
    names, bind = queries.names, queries.literals.bind
    test = "true"
    if statement.source:
        source = names.source(statement.source)
        test = f"source = {bind(source)}"
        if statement.operator:
            test += (
                f" AND name = {bind(names.operator_even_if_dropped(source, statement.operator))}"
            )
    deletion = f"DELETE FROM lantern.poem_edits WHERE {test} RETURNING name"
    return [f"WITH undone AS ({deletion}) SELECT 'RESET ' || count(*) FROM undone"]


def _by_attribute(assignments: Sequence[Assignment], scope: Scope) -> dict[str, list[Value]]:
    given: dict[str, list[Value]] = {}
    for assignment in assignments:
        target = assignment.attribute
        attribute = scope.resolve(target)[1] if target.table else attribute_named(target.name)
        if attribute in ("source", "name"):
            hint = "Use CREATE POPERATOR and DROP POPERATOR."
            raise Mistake(f"{attribute.upper()} cannot be set", target.name.at, "0A000", hint=hint)
        if attribute in given and attribute not in LISTS:
            message = f"{attribute.upper()} is given more than once"
            raise Mistake(message, target.name.at, SYNTAX_ERROR)
        given.setdefault(attribute, []).append(assignment.value)
    return given


def _assigned(
    attribute: str, values: list[Value], source: str, scope: Scope, queries: Queries
) -> str:
    if attribute == "type" and isinstance(values[0], Literal) and not values[0].text:
        detail = f"Expected {_MANDATORY[attribute]}."
        raise Mistake("TYPE cannot be null", values[0].at, INVALID_DEFINITION, detail=detail)
    array = queries.array(values, scope, (source, attribute))
    return f"lantern.pool_found('{attribute}', {array})"


def _updated(attribute: str, new: str, it: Range, test: str) -> str:
    """The attribute's values afterwards. Descriptions and targets that WHERE rejects are kept."""
    if attribute not in LISTS:
        return f"ARRAY(SELECT unnest({new}) FROM {it.spread()} WHERE {test})"
    (other,) = (name for name in LISTS if name != attribute)
    replacements = f"ARRAY(SELECT unnest({new}) FROM {it.spread(other)} WHERE {test})"
    kept = f"ARRAY[{it.value(attribute)}]"
    return (
        f"ARRAY(SELECT new.value FROM {it.spread(attribute)},"
        f" unnest(coalesce(nullif({replacements}, '{{}}'), {kept}))"
        f" WITH ORDINALITY AS new(value, place) ORDER BY new.place, {it.place(attribute)})"
    )


def _argument(attribute: str, values: str) -> str:
    if attribute == "desc":
        return f"lantern.pool_descriptions({values})"
    if attribute == "target":
        return f"array_remove(array_remove({values}, NULL), '')"
    single = f"lantern.pool_single('{attribute}', {values})"
    return f"coalesce(nullif({single}, ''), 'false')::boolean" if attribute == "cond" else single


def _change(key: str, arguments: dict[str, str]) -> str:
    named = (f"{LISTS.get(name, name)} => {sql}" for name, sql in arguments.items())
    return f"lantern.poem_change({key}, {', '.join(named)})"


def _is_revision(value: Value, attribute: str, scope: Scope) -> bool:
    """Whether this is REPLACE in the attribute itself, which is no edit where it finds nothing."""
    subject = value
    while isinstance(subject, Replace):
        subject = subject.subject
    own = isinstance(subject, Attribute) and scope.resolve(subject)[1] == attribute
    return own and subject is not value


def _present(attribute: str, it: Range) -> str:
    whole = it.whole(attribute)
    return f"coalesce({whole}, '')" if attribute in ("alias", "defn") else whole
