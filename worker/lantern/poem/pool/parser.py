"""From the text of one POOL statement to its syntax, or to a mistake that says what is wrong."""

from functools import cache
from pathlib import Path

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken
from lark.parsers.lalr_interactive_parser import InteractiveParser

from lantern.errors import LanternError
from lantern.poem.pool.builder import Builder
from lantern.poem.pool.syntax import (
    LIMIT_EXCEEDED,
    SYNTAX_ERROR,
    Mistake,
    Statement,
    did_you_mean,
    one_of,
    shortened,
)

MAX_LENGTH = 100_000
MAX_NESTING = 20
MAX_GROUPS = 200  # Each can become a subquery, and planning grows faster than their number.

QUOTES = "'\"‘’“”"  # noqa: RUF001
_TERMINALS_IN_WORDS = {
    "WORD": "a name",
    "QUOTED": "a name",
    "STRING": "a string",
    "_UNEQUAL": '"<>"',
    "SEMICOLON": "the end of the statement",
    "$END": "the end of the statement",
}


@cache
def grammar() -> Lark:
    return Lark(Path(__file__).with_name("pool.lark").read_text("utf-8"), parser="lalr")


def parse(text: str) -> Statement:
    if len(text) > MAX_LENGTH:
        message = f"a POOL statement cannot be longer than {MAX_LENGTH:,} characters"
        raise LanternError(message, sqlstate=LIMIT_EXCEEDED)
    tokens: list[Token] = []
    try:
        parser = grammar().parse_interactive(text)
        _read(parser, tokens)
        tree = parser.feed_eof()  # type: ignore[no-untyped-call]
    except (UnexpectedCharacters, UnexpectedToken) as error:
        raise _syntax_error(text, tokens, error) from None
    statement: Statement = Builder().transform(tree)
    return statement


def _read(parser: InteractiveParser, tokens: list[Token]) -> None:
    """Only parentheses nest, so counting them bounds the depth of every later recursion."""
    depth = groups = 0
    for token in parser.iter_parse():
        tokens.append(token)
        depth += (token.type == "LPAR") - (token.type == "RPAR")
        groups += token.type == "LPAR"
        if groups > MAX_GROUPS:
            message = f"a POOL statement cannot have more than {MAX_GROUPS} pairs of parentheses"
            raise Mistake(message, token.start_pos or 0, "54001")
        if depth > MAX_NESTING:
            message = f"parentheses cannot nest more than {MAX_NESTING} deep"
            raise Mistake(message, token.start_pos or 0, "54001")


def _syntax_error(
    text: str, tokens: list[Token], error: UnexpectedCharacters | UnexpectedToken
) -> Mistake:
    if isinstance(error, UnexpectedCharacters):
        at = error.pos_in_stream or 0
        found = text[at]
        if found in QUOTES or text.startswith("/*", at):
            what, end = ("comment", "*/") if found == "/" else ("quoted string", "a closing quote")
            return Mistake(f"unterminated {what}", at, SYNTAX_ERROR, detail=one_of([end]))
    elif error.token.type == "$END":
        at, found = (tokens[-1].end_pos or 0) if tokens else 0, ""
    else:
        at, found = error.token.start_pos or 0, str(error.token)
    good = [token for token in tokens if (token.start_pos or 0) < at]
    expected = _expected_after(good)
    return Mistake(
        f'syntax error at or near "{shortened(found)}"'
        if found
        else "syntax error at end of input",
        at,
        SYNTAX_ERROR,
        detail=one_of(expected),
        hint=_hint(good, found, expected),
    )


def _expected_after(tokens: list[Token]) -> list[str]:
    """Replayed, because the failed parser has already made choices that narrow the list."""
    parser = grammar().parse_interactive("")
    for token in tokens:
        parser.feed_token(token)
    spelled = set(map(_in_words, parser.accepts()))  # type: ignore[no-untyped-call]
    return sorted(spelled, key=lambda it: (not it.isupper(), it))


def _in_words(terminal: str) -> str:
    if terminal in _TERMINALS_IN_WORDS:
        return _TERMINALS_IN_WORDS[terminal]
    text = grammar().get_terminal(terminal).pattern.value
    return text if text.isalpha() else f'"{text}"'


def _hint(tokens: list[Token], found: str, expected: list[str]) -> str:
    if tokens and tokens[-1].type == "SEMICOLON":
        return 'Run one statement at a time, or put them in a script for "lantern pool -f".'
    keywords = [it for it in expected if it.isupper()]
    # A misspelt keyword is often taken for a name, so that the error comes a word or two late.
    suspects = [found, *(token for token in reversed(tokens[-3:]) if token.type == "WORD")]
    hints = (did_you_mean(word.upper(), keywords, 0.65) for word in suspects)
    return next(filter(None, hints), "")
