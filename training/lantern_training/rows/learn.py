"""From a table's name to its stored model."""

from dataclasses import dataclass
from pathlib import Path

from psycopg2.extensions import connection, cursor

from lantern.database.connection import rolled_back
from lantern.extras import installing
from lantern.extras.bundle import pack
from lantern.extras.rows import KIND
from lantern.extras.rows.record import GRAPH, Record
from lantern.render.wrapping import visible_lines
from lantern_training.fitting import CONSOLE, prepare
from lantern_training.rows import score, table
from lantern_training.rows.baseline import Baseline
from lantern_training.rows.coding import Sampled
from lantern_training.rows.table import Table
from lantern_training.rows.training import train

FILTERS = 200
_MOST_COUNTED = 500_000  # Rows that the filters' true counts are taken from.
_REPORT = """\
Stored the row model of {table}.
How many times off on {filters} new filters:    median      95%      99%
  {model}
  {planner}"""


@dataclass
class Choices:
    table: str
    columns: str
    sample: int
    steps: int | None
    seed: int
    device: str
    plot: Path | None


def learn(server: connection, choices: Choices) -> str:
    """Train and store the model, and say how good it is. No lock is held while it trains."""
    device = prepare(choices.seed, choices.device)
    with rolled_back(server) as session:
        session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        source = table.find(session, choices.table, choices.columns)
        baseline = Baseline(session, source)
        rows, columns = table.sample(session, source, choices.sample, choices.seed)
    _announce(source, rows, len(columns[0].ranks))
    codings, graph, history = train(columns, rows, choices.steps, device, baseline.poll)
    state = baseline.settled()
    if choices.plot:
        from lantern_training.plot import plot_losses

        plot_losses(history, choices.plot)

    # The model is tried as users will ask it, and takes the old one's place only if that works.
    with server, server.cursor() as session:
        table.require_existing(session, source)
        content = pack(KIND, Record(rows, codings, state), {GRAPH: graph})
        names = [coding.type.name for coding in codings]
        about: dict[str, object] = {"rows": rows, "sampled": len(columns[0].ranks)}
        installing.install(server, content, relation=source.oid, columns=names, about=about)
        model, planner = _errors(session, source, rows, columns, choices.seed)
        about |= {"q_error": model, "planner_q_error": planner}
        installing.install(server, content, relation=source.oid, columns=names, about=about)
    return _REPORT.format(
        table=visible_lines(source.sql),
        filters=FILTERS,
        model=_line("the model", model),
        planner=_line("the planner", planner),
    )


def _announce(source: Table, rows: int, sampled: int) -> None:
    if source.left_out:
        CONSOLE.print(visible_lines(f"Left out for their types: {', '.join(source.left_out)}."))
    amount = f"{sampled:,} of its {rows:,}" if sampled < rows else f"all {rows:,}"
    columns = f"{len(source.columns)} column{'s' * (len(source.columns) > 1)}"
    CONSOLE.print(visible_lines(f"Learning {columns} of {source.sql} from {amount} rows."))


def _errors(
    session: cursor, source: Table, rows: int, columns: list[Sampled], seed: int
) -> tuple[list[float], list[float]]:
    """The model's and the planner's. Of a large table, another sample gives the true counts."""
    session.execute("SET LOCAL jit = off; SET LOCAL lantern.timeout = '1min'")
    filters = score.random_filters(session, columns, FILTERS, seed)
    share = min(_MOST_COUNTED / rows, 1)
    truths = score.true_counts(session, source, filters, share, seed + 1)
    learned = score.learned_counts(session, source, filters)
    planned = score.planned_counts(session, source, filters)
    return score.q_errors(learned, truths, 1 / share), score.q_errors(planned, truths, 1 / share)


def _line(who: str, errors: list[float]) -> str:
    return f"{who:<35}" + "".join(f" {error:>8,.2f}" for error in errors)
