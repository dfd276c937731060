"""Word vectors from a file: GloVe's text, or Word2Vec's text or binary (.bin), gzipped or not."""

import gzip
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lantern.errors import LanternError

_MOST_DIMENSIONS = 10_000
_LONGEST_LINE = 32 * _MOST_DIMENSIONS


def read_vectors(path: Path, wanted: set[str]) -> dict[str, Tensor]:
    """A word that the file lacks takes the vector of its lower case."""
    spellings = {spelling.encode() for word in wanted for spelling in (word, word.lower())}
    entries = _binary if ".bin" in path.suffixes else _text
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            found = {word.decode(): vector for word, vector in entries(file, spellings)}
        if len({len(vector) for vector in found.values()}) > 1:
            raise ValueError("the vectors differ in length")
        if not all(vector.isfinite().all() for vector in found.values()):
            raise ValueError("a value is not finite")
    except (OSError, EOFError, ValueError) as error:
        raise LanternError(f"could not read word vectors from {path}: {error}") from error
    spelled = {word: word if word in found else word.lower() for word in sorted(wanted)}
    return {word: found[spelling] for word, spelling in spelled.items() if spelling in found}


def _text(file: BufferedIOBase, wanted: set[bytes]) -> Iterator[tuple[bytes, Tensor]]:
    for line in iter(partial(file.readline, _LONGEST_LINE), b""):
        word, *rest = line.removeprefix(b"\xef\xbb\xbf").split(maxsplit=1) or [b""]
        # Word2Vec's first line is two counts, and a few of GloVe's words hold spaces.
        if word in wanted and len(numbers := b"".join(rest).split()) > 1:
            if numbers[0][-1:].isdigit():
                yield word, torch.tensor([float(number) for number in numbers])


def _binary(file: BufferedIOBase, wanted: set[bytes]) -> Iterator[tuple[bytes, Tensor]]:
    count, size = map(int, file.readline(100).split())
    if not 0 < size <= _MOST_DIMENSIONS:
        raise ValueError(f"a vector cannot have {size} values")
    for _ in range(count):
        word = b"".join(iter(lambda: file.read(1).strip(b" "), b"")).strip()
        if len(values := file.read(4 * size)) < 4 * size:
            raise EOFError("the file is cut off")
        if word in wanted:
            yield word, torch.tensor(np.frombuffer(values, "<f4"))
