"""A tiny encoder, made here so that nothing is downloaded, and a model learned on it."""

import re
import string
from contextlib import closing, contextmanager

import pytest

from scripts.commands import CHECKOUT
from support.command import lantern
from support.database import Database, unique

EXAMPLE = (CHECKOUT / "demo" / "incidents.sql").read_text()
# The tiny encoder knows no English, so it is also shown the texts on which tests expect answers.
SHOWN = """
    INSERT INTO labelled
    SELECT body, lower(substring(body FROM '(?i)billing|search|checkout|login')),
           substring(body FROM 'full disk|memory leak|expired certificate|bad deploy|deadlock'),
           substring(body FROM '[0-9]+ (?:minutes|hours)')
    FROM (SELECT body FROM reports UNION SELECT body FROM mails
          UNION SELECT repeat('Nothing was wrong. ', 25) || body FROM reports WHERE incident_id = 1
    ) AS documents"""
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizerFast

    torch.set_num_threads(1)
    torch.manual_seed(0)
    letters = string.ascii_lowercase + string.digits
    words = {*re.findall("[a-z]+", EXAMPLE.lower()), *letters, *string.punctuation}
    vocabulary = [*SPECIAL, *sorted(words), *(f"##{letter}" for letter in letters)]
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=48,
        num_hidden_layers=1,
        num_attention_heads=4,
        intermediate_size=96,
        max_position_embeddings=256,
    )
    folder = tmp_path_factory.mktemp("encoder")
    BertModel(config).save_pretrained(folder)
    BertTokenizerFast({word: i for i, word in enumerate(vocabulary)}).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def command():
    def run(session, *arguments, stdin=None):
        return lantern(*arguments, "-d", session.dsn, stdin=stdin)

    return run


@pytest.fixture(scope="session")
def learn(command, encoder):
    """An encoder that knows nothing yet needs a high rate. One epoch is enough for most tests."""

    def run(session, arguments, epochs=1):
        tiny = "--encoder", encoder, "--learning-rate", "0.005", "--epochs", str(epochs)
        return command(session, "learn", "text", *tiny, *arguments.split())

    return run


@contextmanager
def copy_of(source, admin, server):
    name = unique("hybrid")
    admin.execute(f"CREATE DATABASE {name} TEMPLATE {source} STRATEGY file_copy")
    with closing(Database(server.dsn(name))) as session:
        yield name, session
    admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
    for role in session.roles:
        admin.execute(f"DROP ROLE IF EXISTS {role}")


@pytest.fixture(scope="session")
def learned(admin, server, template, learn):
    """The name of a database with the example's tables and its model, "reports"."""
    with copy_of(template, admin, server) as (name, session):
        session.execute(EXAMPLE + SHOWN)
        result = learn(session, "reports --examples labelled --text body --held-out 0", epochs=25)
        assert result.exit_code == 0, result.output
        session.close()  # Or it could not be copied.
        yield name


@pytest.fixture(scope="module")
def shared(admin, server, learned):
    """A copy of that database for a module."""
    with copy_of(learned, admin, server) as (_, session):
        yield session


@pytest.fixture
def incidents(shared):
    """The same, in a transaction that is rolled back."""
    shared.execute("BEGIN")
    yield shared
    shared.execute("ROLLBACK")
