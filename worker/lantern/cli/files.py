"""Plans from the files that the user names, or from standard input."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, TextIOWrapper
from typing import TextIO

import click

from lantern import readers
from lantern.errors import LanternError
from lantern.plan.tree import Plan

STDIN = "-"


def _known_encoding(
    context: click.Context, option: click.Parameter, name: str | None
) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f'there is no encoding "{name}"') from None
    return name


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="The files' encoding, if it is not UTF-8 or UTF-16.",
)


def read_file(
    path: str, encoding: str | None, on_error: readers.OnError = readers.fail
) -> list[Plan]:
    with text_of(path, encoding) as stream:
        return readers.read_stream(stream, on_error)


@contextmanager
def text_of(path: str, encoding: str | None) -> Iterator[TextIO]:
    """Bytes that cannot be decoded come as lone surrogates."""
    try:
        with click.open_file(path, "rb") as file:
            data = BufferedReader(file)  # type: ignore[type-var]
            encoding = encoding or json.detect_encoding(data.peek(4)[:4])
            yield TextIOWrapper(data, encoding, "surrogateescape")
    except OSError as error:
        raise LanternError(f"could not read the file: {error.strerror}", sqlstate="58030") from None
    except UnicodeError as error:
        raise LanternError(f"could not read the file: {error}", sqlstate="22021") from None


def read_statement() -> str:
    """From standard input."""
    if sys.stdin.isatty():
        click.echo("Type a statement, then press Ctrl-D.", err=True)
    data = sys.stdin.buffer.read()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise LanternError("the statement is not valid UTF-8 or UTF-16", sqlstate="22021") from None


@contextmanager
def naming(path: str) -> Iterator[None]:
    """An error that leaves the block says which file it is about."""
    try:
        yield
    except LanternError as error:
        error.message = f"{shown_name(path)}: {error.message}"
        raise


def shown_name(path: str) -> str:
    return "standard input" if path == STDIN else click.format_filename(path)
