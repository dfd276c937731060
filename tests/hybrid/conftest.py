"""A tiny encoder, made here so that nothing is downloaded, and the example with a fixed model."""

import re
import string

import pytest

from scripts.commands import CHECKOUT
from support.command import lantern
from support.texts import install_text_model

EXAMPLE = (CHECKOUT / "demo" / "incidents.sql").read_text()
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


@pytest.fixture(scope="module")
def shared(module_db):
    """A database with the example's tables, and a model "reports" that needed no training."""
    module_db.execute(EXAMPLE)
    install_text_model(module_db, relation="labelled")
    return module_db


@pytest.fixture
def incidents(shared):
    """The same, in a transaction that is rolled back."""
    shared.execute("BEGIN")
    yield shared
    shared.execute("ROLLBACK")
