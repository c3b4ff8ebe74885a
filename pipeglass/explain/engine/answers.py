"""The columns that a model gives: its prediction, and its probabilities or decision scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .columns import Columns, Which
from .estimators import attribute, classes_of, linear_weights, task_of
from .matrices import Matrix, side_by_side, to_array, to_frame


@dataclass(frozen=True)
class Answers:
    """Which of a model's answers become columns, in this order.

    Attributes
    ----------
    prediction : bool
        The result of ``predict`` comes first.
    scores : {"predict_proba", "decision_function"} or None
        The method whose result follows.
    classes : tuple
        The class labels to show; none for a regressor.
    coded : bool
        The prediction is a position in `classes`, not the label itself.
    skip_first : bool
        The first class's probability is left out.
    """

    prediction: bool = True
    scores: str | None = None
    classes: tuple[Any, ...] = ()
    coded: bool = False
    skip_first: bool = False

    def caption(self, model: Any) -> str:
        """The answers in a few words, such as "class + probabilities"."""
        classifies = bool(self.classes) or task_of(model) == "classification"
        if self.scores is None:
            return "class only" if classifies else "prediction"
        scores = "probabilities" if self.scores == "predict_proba" else "decision scores"
        return f"class + {scores}" if self.prediction else scores

    def compute(self, model: Any, X: Matrix) -> np.ndarray:
        parts = [model.predict(X)] if self.prediction else []
        if self.scores:
            scores = getattr(model, self.scores)(X)
            parts.append(scores[:, 1:] if self.skip_first else scores)
        return side_by_side(parts)

    def name(
        self,
        model: Any,
        columns: Columns,
        parents: Which = None,
        width: int | None = None,
        linear: bool = True,
    ) -> None:
        """Add the answers to `columns`. `width`, if known, reveals a model of several targets."""
        scores = self._score_names()
        weights = linear_weights(model) if linear else None
        if self.prediction:
            count = _count_targets(model) if width is None else width - len(scores)
            names = [f"prediction {n + 1}" for n in range(count)] if count > 1 else ["prediction"]
            regresses = task_of(model) == "regression"
            labels = self.classes if self.coded else None
            _add(columns, names, parents, weights if regresses else None, labels)
        _add(columns, scores, parents, weights if self.scores == "decision_function" else None)

    def _score_names(self) -> list[str]:
        if self.scores == "predict_proba":
            return [f"P({label})" for label in self.classes[self.skip_first :]]
        if self.scores is None:
            return []
        # Two classes share one score, which grows towards the second.
        return [f"score({label})" for label in self.classes[len(self.classes) == 2 :]]


class Predictor:
    """The final model, giving the user's own labels or units. `decode` turns its answers back."""

    def __init__(self, model: Any, decode: Callable[[Any], Any] | None) -> None:
        self.model, self._decode = model, decode
        self.classes = classes_of(model)
        self.has_proba = bool(self.classes) and hasattr(model, "predict_proba")
        if self.classes and decode:
            self.classes = tuple(np.asarray(decode(np.asarray(self.classes))).tolist())

    def predict(self, X: Matrix) -> np.ndarray:
        """A value for each row; for several targets, a column for each."""
        given = self.model.predict(X)
        values = to_array(self._decode(given) if self._decode else given)
        return values[:, 0] if values.shape[1] == 1 else values

    def table(self, X: Matrix) -> pd.DataFrame:
        """The prediction, then any probabilities."""
        scores = [self.model.predict_proba(X)] if self.has_proba else []
        parts = [to_frame(to_array(part)) for part in (self.predict(X), *scores)]
        return pd.concat(parts, axis=1, ignore_index=True)

    def describe(self, columns: Columns) -> None:
        answers = Answers(scores="predict_proba" if self.has_proba else None, classes=self.classes)
        answers.name(self.model, columns, width=columns.width, linear=self._decode is None)


def _count_targets(model: Any) -> int:
    weights = linear_weights(model)
    if weights is not None and task_of(model) == "regression":
        return len(weights)
    # A neural network's n_outputs_ counts classes.
    return 1 if hasattr(model, "n_layers_") else attribute(model, "n_outputs_") or 1


def _add(
    columns: Columns, names: list[str], parents: Which, weights: Any, labels: Any = None
) -> None:
    rows = weights if weights is not None and len(weights) == len(names) else [None] * len(names)
    for name, row in zip(names, rows, strict=True):
        columns.add(name, parents, weights=row, labels=labels, prefix=True)
