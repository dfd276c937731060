"""A whole query: each SELECT in it that has a hybrid operation is rewritten where it stands."""

from dataclasses import replace

from lantern.database.tokens import (
    AFTER_WHERE,
    Mentions,
    Select,
    Token,
    Tokens,
    at,
    is_query,
    read,
    read_select,
    spell,
    syntax_error,
)
from lantern.errors import LanternError
from lantern.extras.hybrid.binding import Scope, bind, unite
from lantern.extras.hybrid.sources import (
    CROSS,
    FIRST,
    INNER,
    LEFT,
    MODIFIERS,
    Source,
    all_columns,
    ordinary_links,
    read_sources,
)
from lantern.extras.hybrid.stage import staged
from lantern.plan.expression import quoted

_SET_OPERATORS = ("union", "intersect", "except")
_FORMS = (
    "Write FROM rows HYBRID JOIN documents ON ..., FROM rows HYBRID UNION documents,"
    " or SELECT ... HYBRID UNION SELECT ... FROM documents."
)


def is_hybrid(query: str) -> bool:
    """For a command that takes any statement, and leaves its mistakes to the server."""
    try:
        tokens = read(query)
    except LanternError:
        return False
    return _has_hybrid(tokens) and not Mentions(tokens).qualifies_with("hybrid")


def rewrite(query: str, scope: Scope) -> str:
    tokens = read(query)
    while at(tokens, len(tokens) - 1).text == ";":
        tokens.pop()
    if any(token.text == ";" for token in tokens):
        raise syntax_error("a hybrid query must be a single statement")
    if not is_query(tokens):
        raise syntax_error("a hybrid query must be a SELECT")
    return spell(_level(tokens, scope))


def _level(tokens: Tokens, scope: Scope, of_documents: bool = False) -> list[Token]:
    """What one pair of brackets holds. `of_documents` if that is the right side of HYBRID UNION."""
    if not of_documents and not _has_hybrid(tokens):
        return list(tokens)
    done = _with_clause(tokens, scope)
    start = len(done)
    scope = scope.within(spell(done)) if done else scope
    for i in range(start, len(tokens)):
        if operator := _set_operator(tokens, i):
            adds_documents = at(tokens, i - 1).keyword == "hybrid"
            done += [*_arm(tokens[start : i - adds_documents], scope, of_documents), *operator]
            start, of_documents = i + len(operator), adds_documents
    return done + _arm(tokens[start:], scope, of_documents)


def _with_clause(tokens: Tokens, scope: Scope) -> list[Token]:
    """Each of its queries sees those before it."""
    if at(tokens, 0).keyword != "with":
        return []
    done: list[Token] = []
    seen = scope
    for i, token in enumerate(tokens):
        is_body = at(tokens, i - 1).name in ("as", "materialized")
        if i and is_query([token]) and not is_body:
            break
        if token.text == ",":
            seen = scope.within(spell(done))
        done.append(token._replace(inner=_level(token.inner, seen)))
    return done


def _set_operator(tokens: Tokens, i: int) -> Tokens:
    """The words of one that joins two queries here; HYBRID UNION within FROM does not."""
    if tokens[i].keyword not in _SET_OPERATORS:
        return []
    end = i + 1 + (at(tokens, i + 1).keyword in ("all", "distinct"))
    right, after = at(tokens, end), at(tokens, end + 1)
    has_alias = after.name and after.keyword not in (*AFTER_WHERE, *_SET_OPERATORS, "hybrid")
    is_table = not is_query([right]) or (right.text == "(" and has_alias)
    return [] if is_table and at(tokens, i - 1).keyword == "hybrid" else tokens[i:end]


def _arm(tokens: Tokens, scope: Scope, of_documents: bool) -> list[Token]:
    if of_documents and at(tokens, 0).text == "(":
        return [tokens[0]._replace(inner=_level(tokens[0].inner, scope, True)), *tokens[1:]]
    tokens = [token._replace(inner=_level(token.inner, scope)) for token in tokens]
    if not of_documents and not _has_hybrid(tokens):
        return tokens
    select = read_select(tokens)
    elsewhere = [select.head, *select.conditions, select.tail]
    if at(tokens, 0).keyword != "select" or not select.sources or any(map(_has_hybrid, elsewhere)):
        raise syntax_error("a hybrid operation cannot stand there", _FORMS)
    return read(f" {_select(select, scope, of_documents)}")


def _select(select: Select, scope: Scope, of_documents: bool) -> str:
    sources = read_sources(select.sources)
    sources[0].is_hybrid = of_documents
    bind(sources, scope)
    select = select._replace(head=_without_stars(select.head, sources))
    references = [it for source in sources for it in source.references]
    mentions = Mentions(select.head, *select.conditions, select.tail, *references)
    for i, source in enumerate(sources):
        wanted = mentions.columns(source.alias, source.visible)
        if source.added:
            unite(source, source.added, wanted, scope)
        elif i and _is_unlinked(source, sources[:i], select):
            select = _extract_apart(source, wanted, select, sources)
    return staged(select, sources)


def _without_stars(head: Tokens, sources: list[Source]) -> Tokens:
    """A star would also show the columns that the rewriting adds."""
    done: list[Token] = []
    for i, token in enumerate(head):
        is_star = (
            token.text == "*" and at(head, i + 1).text in (",", "") and head[i - 1].text != "."
        )
        done += read(" " + ", ".join(all_columns(sources))) if is_star else [token]
    return done


def _is_unlinked(source: Source, before: list[Source], select: Select) -> bool:
    """Only attributes join its documents to rows, so each would be read again for every row."""
    if source.documents is None or source.is_lateral or source.join not in (INNER, CROSS, LEFT):
        return False
    known = Mentions(read(source.documents.known))
    has_context = any(known.qualifies_with(other.alias) for other in before)
    return not has_context and not ordinary_links(source, before, select.conditions)


def _extract_apart(
    source: Source, wanted: list[str], select: Select, sources: list[Source]
) -> Select:
    """Make an ordinary subquery of the documents. It takes the filters that are theirs alone."""

    def is_own(condition: Tokens) -> bool:
        mentions = Mentions(condition)
        return source.is_in(mentions) and sum(it.is_in(mentions) for it in sources) == 1

    is_optional = source.join == LEFT or any(it.keeps_unmatched_self for it in sources)
    stay = [it for it in select.conditions if is_optional or not is_own(it)]
    moved = [*filter(is_own, source.on if is_optional else source.on + select.conditions)]
    head = read(f"SELECT {', '.join(map(source.column, wanted))}")
    alone = replace(source, join=FIRST, on=[], using=[])
    source.item = f"({staged(Select(head, [], moved, []), [alone])}) AS {quoted(source.alias)}"
    source.on = [it for it in source.on if not is_own(it)]
    source.columns, source.documents = dict.fromkeys(wanted, ""), None
    return select._replace(conditions=stay)


def _has_hybrid(tokens: Tokens) -> bool:
    return any(_is_operator(tokens, i) or _has_hybrid(it.inner) for i, it in enumerate(tokens))


def _is_operator(tokens: Tokens, i: int) -> bool:
    """A table, too, may be called hybrid."""
    before = at(tokens, i - 1)
    if tokens[i].keyword != "hybrid" or before.keyword in ("from", "join") or before.text == ",":
        return False
    rest = [token.keyword for token in tokens[i + 1 : i + 4] if token.keyword not in MODIFIERS]
    return rest[:1] in (["join"], ["union"])
