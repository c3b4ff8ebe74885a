"""The final model's answers for tables that the trace never saw."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from ..engine import matrices
from ..engine.estimators import attribute, call
from ..engine.matrices import Matrix
from ..model import Feature, Stage

if TYPE_CHECKING:
    from ..tracing import Trace

ORIGINAL = "original columns"


def final_model(trace: "Trace", purpose: str) -> Stage:
    """The final model, which `purpose` cannot do without."""
    if trace.final is None or trace.task is None:
        raise ValueError(f"{purpose} needs a pipeline that ends in a classifier or a regressor.")
    return trace.final


def encoded(trace: "Trace", y: Any) -> Any:
    """Labels as `trace.pipeline` knows them: a search around it may have turned them into codes."""
    return trace.encode(y) if trace.encode else y


def group_columns(trace: "Trace", by: str) -> tuple[list[str], list[str | None], np.ndarray]:
    """The groups' names, the ids of the stages that added them, and each column's group.

    By "input" the columns are the raw ones; otherwise they are those that the final model reads.
    """
    assert trace.final is not None
    features: tuple[Feature, ...] = trace.nodes[0].outputs if by == "input" else trace.final.inputs
    if by != "stage":
        return [f.name for f in features], [f.origin for f in features], np.arange(len(features))
    places = {origin: at for at, origin in enumerate(dict.fromkeys(f.origin for f in features))}
    names = [trace.node(origin).label if origin else ORIGINAL for origin in places]
    return names, list(places), np.array([places[feature.origin] for feature in features])


class Answered(BaseEstimator):
    """Stands in for the final model before a scorer. Its X is positions in one large table.

    So one call of the real model serves many scores. With `raw`, its X is that very table instead,
    and stands for every position.
    """

    def __init__(self, trace: "Trace", table: Matrix, raw: Matrix = None) -> None:
        assert trace.final is not None and trace.predictor is not None
        self.trace, self.raw = trace, raw

        def once(method: Any) -> Callable[[], np.ndarray] | None:
            return method and cache(lambda: np.asarray(call(method, matrices.duplicate(table))))

        predictor = trace.predictor
        self._labels = cache(lambda: call(predictor.predict, matrices.duplicate(table)))
        self._probabilities = once(predictor.model.predict_proba if predictor.has_proba else None)
        self._decisions = once(attribute(trace.final.inner, "decision_function"))
        if trace.classes:
            self.classes_ = np.asarray(encoded(trace, np.asarray(trace.classes)))

    def labels(self) -> np.ndarray:
        """Every row's prediction, in the user's own labels."""
        return self._labels()

    def predict(self, X: Any) -> np.ndarray:
        return encoded(self.trace, self._pick(self._labels, X))

    @available_if(lambda self: self._probabilities)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._pick(self._probabilities, X)

    @available_if(lambda self: self._decisions)
    def decision_function(self, X: Any) -> np.ndarray:
        return self._pick(self._decisions, X)

    def _pick(self, answers: Any, X: Any) -> np.ndarray:
        if self.raw is not None and X is not self.raw:
            raise ValueError(
                "This scorer gives the model other rows than X, so the columns inside the "
                'pipeline cannot be shuffled for it. Use by="input", or another scoring.'
            )
        return answers()[X] if self.raw is None else answers()


class _Classes(ClassifierMixin, Answered):
    pass


class _Values(RegressorMixin, Answered):
    pass


def answer(trace: "Trace", table: Matrix, is_raw: bool, raw: Matrix = None) -> Answered:
    """The answers for raw rows, or for rows of the table that the final model reads."""
    assert trace.final is not None
    table = trace.push(table).input(trace.final) if is_raw else table
    return (_Classes if trace.task == "classification" else _Values)(trace, table, raw)
