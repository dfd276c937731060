"""`lantern learn text`: a model that finds a row's cells in a text."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from psycopg2.extensions import connection

from lantern.cli.connection import Server, connection_options
from lantern.cli.training import device_option, plot_option, require_torch, seed_option
from lantern.errors import LanternError
from lantern.models import database
from lantern.models.bundle import Bundle
from lantern.models.text.record import KIND, About
from lantern.render.controls import visible

if TYPE_CHECKING:
    from lantern_training.text.scoring import Score
    from lantern_training.text.tables import Table

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 12
LEARNING_RATE = 2e-4


@click.command()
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
@click.option("--encoder", default=ENCODER, show_default=True, help="Hugging Face name, or folder.")
@click.option("--epochs", type=click.IntRange(1), default=EPOCHS, show_default=True)
@click.option(
    "--learning-rate",
    type=click.FloatRange(0, 1, min_open=True),
    default=LEARNING_RATE,
    show_default=True,
)
@click.option(
    "--held-out",
    type=click.FloatRange(0, 0.5),
    default=0.125,
    show_default=True,
    help="The share of examples that are scored, and not learned from.",
)
@click.option("--public", is_flag=True, help="Let every role use the model, and keep it for good.")
@seed_option
@device_option
@plot_option
@connection_options
def text(
    model: str,
    source: str,
    column: str,
    known: tuple[str, ...],
    several: tuple[str, ...],
    ignore: tuple[str, ...],
    pretrain: tuple[tuple[str, str], ...],
    encoder: str,
    epochs: int,
    learning_rate: float,
    held_out: float,
    public: bool,
    seed: int,
    device: str,
    plot: Path | None,
    server: Server,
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

    with server.connect() as opened:
        database.require_installer(opened)
        table = Table.named(opened, source)
        roles = curriculum.Roles(column, known, several, ignore)
        task, examples = curriculum.read_examples(table, roles, _report)
        others = [(Table.named(opened, name), texts) for name, texts in pretrain]
        if not public:
            _keep_private(table, [other for other, _ in others])
        pairs = [pair for other in others for pair in curriculum.read_pairs(*other)]

    from lantern.models.text.extractor import Extractor
    from lantern_training import fitting
    from lantern_training.text import scoring
    from lantern_training.text.learner import Learner

    learner = Learner(encoder, fitting.prepare(seed, device))
    schedule = fitting.Schedule(epochs, learning_rate, patience=epochs)
    learned, held = curriculum.hold_out(examples, held_out)
    if pairs:
        _report(f"Pre-training on {len(pairs):,} rows.")
        learner.pretrain(pairs, schedule)
    _report(f"Learning from {len(learned):,} examples.")
    history = learner.fine_tune(task, learned, schedule)
    content = learner.export(task, learned)
    scores = scoring.score(Extractor(Bundle(content)), held)
    overall = scoring.total(scores.values())

    f1 = None if overall.f1 is None else round(overall.f1, 3)
    column = table.column(column)
    about = About(column, task.attributes, task.context, task.several, encoder, len(learned), f1)
    # A connection of its own: the first might not have outlasted the training.
    with server.connect() as opened:
        _store(opened, content, model, None if public else table, about)
    if held:
        _print_scores([*scores.items(), ("(all)", overall)], len(held))
    readers = "every role" if public else f"the roles that may read {table.name}"
    click.echo(visible(f'Stored text model "{model}", for {readers}.'))
    if plot:
        from lantern_training.plot import plot_losses

        plot_losses(history, plot)


def _report(line: str) -> None:
    click.echo(visible(line), err=True)


def _keep_private(examples: "Table", others: "list[Table]") -> None:
    """A model is guarded by one table's privileges, but gives away something of all that it read."""
    for other in others:
        if role := examples.outsider_to(other):
            raise LanternError(
                f'role "{role}" could use the model, but may not read {other.name}',
                sqlstate="42501",
                hint=f"Let it read {other.name}, or keep it from {examples.name}.",
            )


def _store(
    opened: connection, content: bytes, name: str, table: "Table | None", about: About
) -> None:
    """In place of any text model of that name, since queries know it by its name alone."""
    columns = [about.text, *about.context, *about.attributes] if table else []
    relation = table.oid if table else None
    with opened, opened.cursor() as cursor:
        cursor.execute(
            "SELECT lantern.drop_model(kind, name, relation) FROM lantern.models"
            " WHERE kind = %s AND name = %s AND relation IS DISTINCT FROM %s::regclass",
            (KIND, name, relation),
        )
        database.install(opened, content, name, relation=relation, columns=columns, about=about)


def _print_scores(scores: "list[tuple[str, Score]]", examples: int) -> None:
    click.echo(f"On {examples:,} held-out example{'s' * (examples != 1)}:")
    width = max(len("attribute"), *(len(name) for name, _ in scores))
    click.echo(f"  {'attribute':{width}}  labels  answers  right    F1")
    for name, it in scores:
        f1 = "-" if it.f1 is None else f"{it.f1:.2f}"
        click.echo(visible(f"  {name:{width}}  {it.wanted:6}  {it.given:7}  {it.right:5}  {f1:>4}"))
