"""python -m benchmarks.rows DSN TABLE: a table's stored row model beside the planner."""

import sys
from statistics import median, quantiles
from time import perf_counter

import psycopg2

from lantern.database.connection import rolled_back
from lantern_training.rows import score, table

FILTERS = 1000
SEED = 7  # The training's own score uses the training's seed.
STATISTICS_COLUMNS = 8  # As many as one object may have.


def show(who: str, guesses: list[float]) -> None:
    errors = " | ".join(f"{it:,.2f}" for it in score.q_errors(guesses, truths))
    print(f"| {who} | {errors} |", flush=True)


def error(guess: float, truth: float) -> float:
    return score.q_errors([guess], [truth])[0]


def has_opinion(condition: str) -> bool:
    query = f"EXPLAIN (NARRATE rule, FORMAT JSON) SELECT FROM {source.sql} WHERE {condition}"
    return "the data suggests" in str(table.select(session, query))


dsn, name = sys.argv[1:]
server = psycopg2.connect(dsn)
server.autocommit = True
with rolled_back(server) as session:
    source = table.find(session, name, "")
    _, columns = table.sample(session, source, 50_000, SEED)
    filters = score.random_filters(session, columns, FILTERS, SEED, most=8)
    truths = score.true_counts(session, source, filters)
    print(f"| {name} | median | 95% | 99% |\n|---|---|---|---|")

    learned, times = [], []
    for condition in filters:
        start = perf_counter()
        learned += score.learned_counts(session, source, [condition])
        times.append((perf_counter() - start) * 1000)
    show("The model", learned)
    planned = score.planned_counts(session, source, filters)
    show("The planner", planned)
    told = [place for place, condition in enumerate(filters) if has_opinion(condition)]
    closer = sum(error(learned[it], truths[it]) < error(planned[it], truths[it]) for it in told)

    # Lists of common combinations suit the columns with the fewest values best.
    names = [f'"{it.type.name}"' for it in sorted(columns, key=lambda it: len(it.values))]
    groups = [
        names[start:][:STATISTICS_COLUMNS] for start in range(0, len(names) - 1, STATISTICS_COLUMNS)
    ]
    for number, group in enumerate(groups):
        on = f"ON {', '.join(group)} FROM {source.sql}"
        session.execute(f"CREATE STATISTICS lantern.benchmark_{number} (mcv) {on}")
    for target in (100, 10_000):
        session.execute(f"SET LOCAL default_statistics_target = {target}; ANALYZE {source.sql}")
        show(
            f"CREATE STATISTICS, target {target:,}", score.planned_counts(session, source, filters)
        )

print(f"\nAn estimate takes {median(times):.1f} ms; 95% take {quantiles(times, n=20)[-1]:.1f} ms.")
print(f"The narration disagreed {len(told)} times, and the model was closer in {closer}.")
