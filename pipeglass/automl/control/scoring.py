"""Read the `scoring` parameter."""

from __future__ import annotations

import inspect
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer

from ...routing import reads_table, scores_with_weights
from ..settings import label_of

_BALANCED = ("balanced_accuracy", "f1", "fbeta", "jaccard", "matthews", "recall")


@dataclass(frozen=True)
class Scorer:
    """A scorer, ``function(model, X, y)``, and what the search needs to know about it."""

    function: Any
    name: str

    def __call__(self, model: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        if sample_weight is not None and self.takes_weights:
            return float(self.function(model, X, y, sample_weight=sample_weight))
        return float(self.function(model, X, y))

    def label(self, n_folds: int) -> str:
        """What a score of the search is, in words."""
        sign = "negated so that higher" if self.name.startswith("neg_") else "higher"
        split = f"mean of {n_folds} folds" if n_folds > 1 else "one held-out set"
        return f"{self.name}, {sign} is better; {split}; optimistic, as the best of many"

    @property
    def built_in(self) -> bool:
        """Whether it is all scikit-learn's, and so safe to run outside a worker."""
        return not self.reads_table and getattr(self.metric, "__module__", "").startswith(
            "sklearn."
        )

    @property
    def reads_table(self) -> bool:
        return reads_table(self.function)

    @property
    def takes_weights(self) -> bool:
        return scores_with_weights(self.function)

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods of a model that it can work from."""
        methods = getattr(self.function, "_response_method", "predict")
        return (methods,) if isinstance(methods, str) else tuple(methods)

    @property
    def rewards_balance(self) -> bool:
        """Whether a rare class counts for more than its share of the rows."""
        averaged = self.name.endswith(("_micro", "_weighted"))
        return label_of(self.metric).startswith(_BALANCED) and not averaged

    @property
    def metric(self) -> Any:
        return getattr(self.function, "_score_func", self.function)


def read_scoring(scoring: Any, classes: np.ndarray | None) -> Scorer:
    """A Scorer from a metric's name, a scikit-learn scorer or a function (model, X, y)."""
    if scoring is None:
        scoring = "neg_mean_squared_error" if classes is None else "accuracy"
    if isinstance(scoring, str):
        return _named(scoring.strip().lower(), classes)
    if not callable(scoring):
        raise TypeError(f"scoring must be one metric's name or a scorer, not {scoring!r}.")
    scorer = Scorer(scoring, label_of(getattr(scoring, "_score_func", scoring)))
    if scorer.reads_table:
        _check_signature(scorer)
    return Scorer(scoring, f"neg_{scorer.name}") if getattr(scoring, "_sign", 1) < 0 else scorer


def _named(name: str, classes: np.ndarray | None) -> Scorer:
    if name not in get_scorer_names():
        close = get_close_matches(name, get_scorer_names())
        hint = f"Try {' or '.join(map(repr, close))}" if close else "See get_scorer_names()"
        raise ValueError(f"scoring={name!r} is not one of scikit-learn's metrics. {hint}.")
    scorer = get_scorer(name)
    if classes is None:
        return Scorer(scorer, name)
    labels, settings = classes.tolist(), {}
    has_positive = "pos_label" in inspect.signature(scorer._score_func).parameters
    if has_positive and len(labels) == 2 and 1 not in labels:
        # Such metrics look for the label 1. Without one, the later label is positive, as for AUC.
        settings["pos_label"] = labels[1]
    if name == "neg_log_loss":  # The rows being scored may lack a rare class.
        settings["labels"] = labels
    scorer = make_scorer(
        scorer._score_func,
        response_method=scorer._response_method,
        greater_is_better=scorer._sign > 0,
        **scorer._kwargs | settings,
    )
    return Scorer(scorer, name)


def _check_signature(scorer: Scorer) -> None:
    signature = inspect.signature(scorer.function)
    try:
        signature.bind("model", "X", "y")
    except TypeError:
        raise TypeError(
            f"scoring must take (model, X, y), but {scorer.name} takes "
            f"({', '.join(signature.parameters)}). "
            f"If it is a metric, pass sklearn.metrics.make_scorer({scorer.name})."
        ) from None
