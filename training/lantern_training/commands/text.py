"""`lantern learn text`: a model that finds a row's cells in a text."""

from typing import TYPE_CHECKING, Any

import click
from psycopg2.extensions import connection, cursor

from lantern.cli.connection import Server, connection_options
from lantern.cli.scripts import timeout_option
from lantern.database.connection import rolled_back
from lantern.errors import LanternError
from lantern.extras import installing
from lantern.extras.hybrid.record import KIND
from lantern.render.wrapping import visible_lines
from lantern_training.commands import device_option, require_torch, seed_option

if TYPE_CHECKING:
    from lantern_training.text.examples import Example
    from lantern_training.text.learning import Learned
    from lantern_training.text.scoring import Score
    from lantern_training.text.tables import Table

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 12
LEARNING_RATE = 2e-4


@click.command(
    short_help="Learn to extract attributes from texts.", context_settings={"show_default": True}
)
@click.argument("model")
@click.option(
    "--examples", "source", metavar="TABLE", required=True, help="Texts and their labels."
)
@click.option("--text", "column", metavar="COLUMN", required=True, help="The column of texts.")
@click.option("--known", metavar="COLUMN", multiple=True, help="Context, not to be extracted.")
@click.option("--several", metavar="COLUMN", multiple=True, help="Give all answers, as an array.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="Leave a column out.")
@click.option(
    "--pretrain",
    metavar="TABLE COLUMN",
    nargs=2,
    multiple=True,
    help="First learn to recover masked cells from any rows and their column of texts.",
)
@click.option("--encoder", default=ENCODER, help="A Hugging Face name, or a folder.")
@click.option("--epochs", type=click.IntRange(1), default=EPOCHS)
@click.option("--learning-rate", type=click.FloatRange(0, 1, min_open=True), default=LEARNING_RATE)
@click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    default=0.125,
    help="The share of the examples that are scored, and not learned from.",
)
@click.option("--public", is_flag=True, help="Let every role use the model, and keep it for good.")
@seed_option
@device_option
@timeout_option(None)
@connection_options
def text(
    model: str,
    source: str,
    column: str,
    known: tuple[str, ...],
    several: tuple[str, ...],
    ignore: tuple[str, ...],
    pretrain: tuple[tuple[str, str], ...],
    public: bool,
    timeout: float | None,
    server: Server,
    **training: Any,
) -> None:
    """Learn to extract attributes from texts, for lantern.extract() and hybrid queries.

    Each other column of the examples is an attribute: its value is a part of the text, or NULL if
    the text gives none. Name the MODEL after the table of documents that it is to read. The options
    that take a column or a table can be repeated.
    """
    if not model:
        raise click.BadParameter("the name is empty", param_hint="MODEL")
    require_torch()
    from lantern_training.text import curriculum
    from lantern_training.text.tables import Table

    with server.connect(timeout) as opened:
        installing.require_installer(opened)
        table = Table.named(opened, source)
        guard = None if public else table
        with rolled_back(opened) as trial:  # So that a missing privilege shows before the training.
            _drop_namesakes(trial, model, guard)
        roles = curriculum.Roles(column, known, several, ignore)
        task, examples = curriculum.read_examples(table, roles, _report)
        pairs = [it for name, texts in pretrain for it in _pairs(opened, name, texts, guard)]

    from lantern_training.text.learning import Settings, learn

    learned = learn(task, examples, pairs, Settings(**training))
    with server.connect(
        timeout
    ) as opened:  # The first connection might not have outlasted the training.
        _store(opened, learned, model, guard)
    if learned.held_out:
        _print_scores([*learned.scores.items(), ("(all)", learned.overall)], learned.held_out)
    readers = "every role" if public else f"the roles that may read {table.name}"
    click.echo(visible_lines(f'Stored text model "{model}", for {readers}.'))


def _report(line: str) -> None:
    click.echo(visible_lines(line), err=True)


def _pairs(opened: connection, name: str, column: str, guard: "Table | None") -> "list[Example]":
    """One table's privileges guard a model, but it gives away something of all that it read."""
    from lantern_training.text.curriculum import read_pairs
    from lantern_training.text.tables import Table

    table = Table.named(opened, name)
    if guard and (role := guard.outsider_to(table)):
        raise LanternError(
            f'role "{role}" could use the model, but may not read {table.name}',
            sqlstate="42501",
            hint=f"Let it read {table.name}, or keep it from {guard.name}.",
        )
    return read_pairs(table, column)


def _store(opened: connection, learned: "Learned", name: str, guard: "Table | None") -> None:
    about, relation = learned.about, guard.oid if guard else None
    columns = [about.text, *about.context, *about.attributes] if guard else []
    with opened, opened.cursor() as session:
        _drop_namesakes(session, name, guard)
        installing.install(
            opened, learned.content, name, relation=relation, columns=columns, about=about
        )


def _drop_namesakes(session: cursor, name: str, guard: "Table | None") -> None:
    """Queries know a model by its name alone, but the store also tells them apart by table."""
    session.execute(
        "SELECT kind, name, relation::oid FROM lantern.models"
        " WHERE kind = %s AND name = %s AND relation::oid IS DISTINCT FROM %s",
        (KIND, name, guard.oid if guard else None),
    )
    session.executemany("SELECT lantern.drop_model(%s, %s, %s::oid)", session.fetchall())


def _print_scores(scores: "list[tuple[str, Score]]", examples: int) -> None:
    click.echo(f"On {examples:,} held-out example{'s' * (examples != 1)}:")
    width = max(len("attribute"), *(len(name) for name, _ in scores))
    click.echo(f"  {'attribute':{width}}  labels  answers  right    F1")
    for name, it in scores:
        f1 = "-" if it.f1 is None else f"{it.f1:.2f}"
        click.echo(
            visible_lines(f"  {name:{width}}  {it.wanted:6}  {it.given:7}  {it.right:5}  {f1:>4}")
        )
