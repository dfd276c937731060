"""From one POOL statement to the SQL that carries it out."""

from lantern.poem.pool import edits
from lantern.poem.pool.compose import compose, no_description
from lantern.poem.pool.literals import Literals
from lantern.poem.pool.mistakes import Mistake
from lantern.poem.pool.names import Names
from lantern.poem.pool.parser import parse
from lantern.poem.pool.program import Message, Program
from lantern.poem.pool.queries import Queries
from lantern.poem.pool.syntax import Compose, Create, Drop, Reset, Select, Statement, Update
from lantern.poem.store import Store

# An edit that happens to match nothing must not look as if it had been allowed.
_MAY_EDIT = "SELECT lantern.poem_check_editor()"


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
