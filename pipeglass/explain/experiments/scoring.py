"""Which metric a model is judged by, and its scores."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, get_scorer, r2_score

from ...routing import reads_table
from ..engine import matrices
from ..engine.estimators import attribute, call
from ..engine.matrices import Matrix
from ..model import INPUT, Score
from ..words import metric_name
from .answering import Answered, answer, encoded

if TYPE_CHECKING:
    from ..tracing import Trace

_ROWS_CHECKED = 50


def own_scorer(trace: "Trace") -> Any:
    """A search of ours has settled its default metric, and which of two labels is positive."""
    is_ours = type(trace.model).__module__.startswith("pipeglass.")
    return attribute(trace.model, "scorer_") if is_ours else None


def choose_scoring(trace: "Trace", scoring: Any) -> tuple[str, Any]:
    """A metric's name and its scorer: the one given, else the search's, else accuracy or R²."""
    if scoring is None and (own := own_scorer(trace)):
        return "R²" if own.name == "r2" else own.name, own.function
    scoring = trace.scoring if scoring is None else scoring
    if scoring is None:
        scoring = "accuracy" if trace.task == "classification" else "r2"
    if not (isinstance(scoring, str) or callable(scoring)):
        raise TypeError(f'scoring must be one name, such as "f1", or a scorer, not {scoring!r}.')
    return "R²" if scoring == "r2" else metric_name(scoring), get_scorer(scoring)


def truth_for(scorer: Any, y: np.ndarray, X: Matrix) -> Any:
    """y under the labels of X's rows, by which a metric of the user's own may look things up."""
    module = getattr(getattr(scorer, "_score_func", None), "__module__", "")
    is_plain = module.startswith("sklearn.") or not matrices.is_pandas(X) or y.ndim > 1
    return y if is_plain else pd.Series(y, X.index)


class Judge:
    """Scores answers to some labelled raw rows, and to versions of those rows."""

    def __init__(self, trace: "Trace", scorer: Any, raw: Matrix, y: np.ndarray) -> None:
        self._trace, self._scorer, self._raw = trace, scorer, raw
        self._y = truth_for(scorer, encoded(trace, y), raw)
        is_accuracy = getattr(scorer, "_score_func", None) is accuracy_score
        self._counts = is_accuracy and scorer._sign > 0 and not scorer._kwargs and y.ndim == 1
        self._has_checked = False

    def score(self, table: Matrix, is_raw: bool, answered: Answered | None = None) -> float:
        """The score of one version of the rows, whose answers may be known already."""
        return self.scores(table, is_raw, np.arange(len(self._y))[None], answered)[0]

    def scores(
        self, table: Matrix, is_raw: bool, blocks: np.ndarray, answered: Answered | None = None
    ) -> list[float]:
        """A score for each version. A row of `blocks` holds the positions of one in `table`."""
        if reads_table(self._scorer):
            return [self._by_user(matrices.take_rows(table, rows), is_raw) for rows in blocks]
        answered = answered or answer(self._trace, table, is_raw)
        if self._counts:
            return self._accuracies(answered, blocks)
        return [float(call(self._scorer, answered, rows, self._y)) for rows in blocks]

    def _by_user(self, table: Matrix, is_raw: bool) -> float:
        if is_raw:
            X = table.set_axis(self._raw.index) if matrices.is_pandas(table) else table
            return float(call(self._scorer, self._trace.pipeline, X, self._y))
        X = matrices.duplicate(self._raw)
        return float(call(self._scorer, answer(self._trace, table, False, X), X, self._y))

    def _accuracies(self, answered: Answered, blocks: np.ndarray) -> list[float]:
        """scikit-learn's checks of the labels cost more than predicting, so they are made once."""
        if not self._has_checked:
            call(self._scorer, answered, blocks[0, :_ROWS_CHECKED], self._y[:_ROWS_CHECKED])
            self._has_checked = True
        return (answered.predict(blocks.ravel()).reshape(blocks.shape) == self._y).mean(1).tolist()


def score_test_rows(trace: "Trace") -> Score | None:
    """The score on the sample, by the search's own scoring if it has one, else accuracy or R²."""
    assert trace.final is not None
    run = trace.sample("predict")
    y = run.target(INPUT)
    if y is None or not run.has(trace.final):
        return None
    try:
        if trace.scoring is None:
            metric, value = _default_score(trace, y, run.values(trace.final))
        else:
            metric, scorer = choose_scoring(trace, None)
            X = matrices.duplicate(run.values(INPUT))
            value = call(scorer, trace.pipeline, X, truth_for(scorer, encoded(trace, y), X))
        return None if math.isnan(value) else Score(metric, float(value), len(y), run.sampled)
    except (TypeError, ValueError):  # The metric is undefined for these rows or this target.
        return None


def _default_score(trace: "Trace", y: np.ndarray, answers: pd.DataFrame) -> tuple[str, float]:
    predicted = answers.iloc[:, 0] if y.ndim == 1 else answers.iloc[:, : y.shape[1]]
    if trace.task == "classification":
        known = encoded(trace, y), encoded(trace, predicted.to_numpy())
        return "accuracy", call(accuracy_score, *known)
    return "R²", call(r2_score, y, predicted.to_numpy())
