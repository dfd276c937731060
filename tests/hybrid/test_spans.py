"""Finding labels in texts, cutting texts into windows, and reading spans from tags."""

import numpy as np
import pytest

from lantern.extras.hybrid.extractor import best_spans
from lantern.extras.hybrid.pairing import windows
from lantern_training.text.examples import endings, example


def found(text, **cells):
    labelled = example(text, {column: [value] for column, value in cells.items()}, cells)
    return [(it.column, text[it.start : it.end]) for it in labelled.mentions]


@pytest.mark.parametrize(
    ("text", "label", "spans"),
    [
        ("A FULL Disk.", "full disk", ["FULL Disk"]),
        ("a full\r\n  disk", "full disk", ["full\r\n  disk"]),
        ("İİ in der Straße 5", "STRASSE", ["Straße"]),
        ("at Cafe\u0301 Rouge", "café rouge", ["Cafe\u0301 Rouge"]),
        ("c++ (a.b)", "(a.b)", ["(a.b)"]),
        ("high, very high, highly", "high", ["high", "high"]),
        ("moderately priced", "moderate", ["moderately"]),
        ("a party with artillery", "art", []),
        ("120 or 312", "12", []),
        ("12kg", "12", ["12"]),
        ("磁盘已满导致故障", "已满", ["已满"]),
    ],
)
def test_a_label_is_found_however_it_is_spelled(text, label, spans):
    assert [span for _, span in found(text, cell=label)] == spans


def test_a_label_is_not_found_within_a_longer_one():
    spans = found("Thai food by Thai Palace", food="thai", near="Thai Palace")
    assert spans == [("food", "Thai"), ("near", "Thai Palace")]


def test_an_ending_is_cut_only_if_labels_mostly_cut_it():
    cut, kept = (example(t, {"c": [v]}, "c") for t, v in [("cheaply", "cheap"), ("Italy", "Italy")])
    assert (endings([cut, cut, kept], "c"), endings([cut, kept], "c")) == (("ly",), ())


@pytest.mark.parametrize("length", [1, 47, 48, 49, 80, 81, 1000])
def test_each_token_is_trusted_once_and_away_from_a_cut(length):
    cut = windows(length, 48)
    assert [token for window in cut for token in window.trusted] == list(range(length))
    for read, trusted in cut:
        assert len(read) == min(length, 48)
        assert read.start == 0 or trusted.start - read.start >= 8
        assert read.stop == length or read.stop - trusted.stop >= 8


@pytest.mark.parametrize(
    ("tags", "several", "spans"),
    [
        ("OOOOO", False, []),
        ("BIOOO", False, ["Zizzi"]),
        ("BOOOO", False, []),  # Half a word is no answer.
        ("OOBOO", True, ["and"]),
        ("BIOBI", True, ["Zizzi", "The Mill"]),
        ("OOOBB", True, ["The", "Mill"]),
        ("OOOIO", True, []),
        ("BIOBO", False, ["Zizzi"]),
    ],
)
def test_spans_follow_the_tags(tags, several, spans):
    offsets = [(0, 2), (2, 5), (6, 9), (10, 13), (14, 18)]
    by_tag = {"O": [9, -9, -9], "B": [0, 3, -9], "I": [0, -9, 3]}
    scores = np.array([[by_tag[tag] for tag in tags]], np.float32)
    text = "Zizzi and The Mill"
    (places,) = best_spans(text, offsets, scores, [several])
    assert [text[start:end] for start, end in places] == spans
