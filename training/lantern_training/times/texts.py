"""Trains the model of statements' texts: support vector regression with a Gaussian kernel."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectKBest, r_regression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVR
from torch import Tensor, nn

from lantern.extras.bundle import pack
from lantern.extras.runtime import TEXT_KIND, text_model
from lantern.extras.runtime.text_model import GRAPH, Record, vectors
from lantern_training.export import to_onnx
from lantern_training.times.examples import FEWEST_STATEMENTS, FOLDS, Example, q_errors

_MOST_STATEMENTS = 2000  # Fitting takes time by the square of this.
_TRIPLES = 32
_SETTINGS = {"C": [1, 10], "gamma": [0.01, 0.05]}


class Trained(NamedTuple):
    content: bytes
    errors: tuple[float, float]  # As `q_errors` gives them, on statements that were held out.
    statements: int


class _Regression(nn.Module):
    """A fitted SVR in a form that can be exported."""

    def __init__(self, fitted: Any) -> None:
        super().__init__()
        self._gamma, self._intercept = float(fitted.gamma), float(fitted.intercept_[0])
        self.supports = nn.Buffer(torch.tensor(fitted.support_vectors_).float())
        self.weights = nn.Buffer(torch.tensor(fitted.dual_coef_[0]).float())

    def forward(self, features: Tensor) -> Tensor:
        distances = (features[:, None] - self.supports).square().sum(-1)
        return ((-self._gamma * distances).exp() * self.weights).sum(-1) + self._intercept


def train(examples: Sequence[Example]) -> Trained | None:
    """None if too few of the runs come with a text that can be parsed."""
    readings, times = _statements(examples)
    if len(readings) < FEWEST_STATEMENTS:
        return None
    words = Counter(word for reading in readings for word in reading.words)
    total = words.total()
    corpus = {word: count / total for word, count in words.items()}
    names = sorted({"entropy"}.union(*(reading.counts for reading in readings)))
    table = vectors(readings, names, corpus)

    folds = KFold(FOLDS, shuffle=True, random_state=0)
    grid = {f"svr__{name}": values for name, values in _SETTINGS.items()}
    search = GridSearchCV(_pipeline(names), grid, scoring="neg_mean_absolute_error", cv=folds)
    best = search.fit(table, times).best_estimator_
    errors = q_errors(cross_val_predict(best, table, times, cv=folds), times)

    features = list(best[0].get_feature_names_out(names))
    example = {"features": torch.zeros(1, len(features))}
    graph = to_onnx(_Regression(best[-1]), example, ["times"], {"features": ["statements"]})
    record = Record(features, corpus, sorted({reading.kind for reading in readings}))
    return Trained(pack(TEXT_KIND, record, {GRAPH: graph}), errors, len(readings))


def _statements(examples: Sequence[Example]) -> tuple[list[text_model.Reading], list[float]]:
    runs = defaultdict(list)
    for example in examples:
        if example.chosen and example.query:
            runs[example.query].append(example.log_time)
    parsed = ((it, median(times)) for text, times in runs.items() if (it := text_model.read(text)))
    pairs = list(islice(parsed, _MOST_STATEMENTS))
    return [reading for reading, _ in pairs], [time for _, time in pairs]


def _pipeline(names: list[str]) -> Pipeline:
    """Of the triples, only those that best predict the time are kept."""
    triples = [place for place, name in enumerate(names) if text_model.is_triple(name)]
    selection = SelectKBest(_correlation, k=min(_TRIPLES, len(triples)))
    columns = ColumnTransformer(
        [("triples", selection, triples)], remainder="passthrough", verbose_feature_names_out=False
    )
    return make_pipeline(columns, SVR())


def _correlation(table: Any, times: Any) -> Any:
    with np.errstate(all="ignore"):  # A count that never varies has none.
        return np.abs(np.nan_to_num(r_regression(table, times), posinf=0, neginf=0))
