"""Training a row model and asking it, as a user does."""

from support.command import lantern

# City, county and postcode all follow from one another; age goes with none of them.
ADDRESSES = """
    CREATE TABLE addresses AS
    SELECT g AS id, 'city' || g % 25 AS city, 'county' || g % 25 AS county, g % 25 AS postcode,
           g % 61 AS age
    FROM generate_series(1, 20000) g;
    ANALYZE addresses"""
PLACE = "city = 'city7' AND county = 'county7' AND postcode = 7"


def run_learn(session, *arguments):
    return lantern("learn", "rows", *arguments, "-d", session.dsn)


def learn(session, table, *options, steps=1):
    """One step is enough wherever conditions are on one column: the network is not asked."""
    session.execute("SELECT pg_stat_force_next_flush()")
    result = run_learn(session, table, "--steps", str(steps), *options)
    assert result.exit_code == 0, result.output
    return result.output


def estimate(session, table, condition):
    return session.value("SELECT lantern.estimate_rows(%s, %s)", table, condition)


def count(session, table, condition):
    return session.value(f"SELECT count(*) FROM {table} WHERE {condition}")
