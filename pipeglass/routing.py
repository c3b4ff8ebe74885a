"""Fitting that brings weights and groups to every part of a pipeline that takes them.

A pipeline's own `fit` cannot bring them to one branch of a union.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import has_fit_parameter

# The attributes in which a FeatureUnion or a ColumnTransformer keeps its branches.
_HOLDERS = {"transformer_list", "transformers", "transformers_", "remainder", "_remainder"}


def fit_pipeline(model: Any, X: Any, y: Any, per_row: Mapping[str, Any]) -> Any:
    """Fit a pipeline or a bare model in place, with `per_row`: sample_weight, groups or both."""
    if type(model) is Pipeline and per_row:
        for _, step in model.steps[:-1]:
            X = fit_transform(step, X, y, per_row)
        fit_pipeline(model[-1], X, y, per_row)
        return model
    taken = taken_by(model, per_row)
    # With routing on, wrappers refuse what their parts have not asked for.
    with config_context(enable_metadata_routing=False if taken else None):
        model.fit(X, y, **taken)
    return model


def fit_transform(step: Any, X: Any, y: Any, per_row: Mapping[str, Any]) -> Any:
    """Fit a step in place, and return what it hands on."""
    if step is None or isinstance(step, str):
        return X
    if type(step) is Pipeline:
        for _, part in step.steps:
            X = fit_transform(part, X, y, per_row)
        return X
    if isinstance(step, FeatureUnion | ColumnTransformer) and per_row:
        return _fit_branches(step, X, y, per_row)
    taken = taken_by(step, per_row)
    if hasattr(step, "fit_transform"):
        return step.fit_transform(X, y, **taken)
    return step.fit(X, y, **taken).transform(X)


class _Branch:
    """Stands in for a branch while its owner is fitted, and brings it the weights and groups."""

    def __init__(self, step: Any, per_row: Mapping[str, Any]) -> None:
        self.step, self.per_row = step, per_row

    def fit_transform(self, X: Any, y: Any) -> Any:
        return fit_transform(self.step, X, y, self.per_row)

    def __sklearn_clone__(self) -> "_Branch":
        return _Branch(clone(self.step), self.per_row)

    def __getattr__(self, name: str) -> Any:
        if name == "step":  # Unpickling asks for attributes before there are any.
            raise AttributeError(name)
        return getattr(self.step, name)


def _fit_branches(owner: Any, X: Any, y: Any, per_row: Mapping[str, Any]) -> Any:
    """Let the owner pick and join the columns as it always does."""

    def swap(change: Callable[[Any], Any]) -> None:
        for name in vars(owner).keys() & _HOLDERS:
            setattr(owner, name, _map_branches(getattr(owner, name), change))

    swap(lambda part: part if isinstance(part, str) else _Branch(part, per_row))
    try:
        return owner.fit_transform(X, y)
    finally:
        swap(lambda part: part.step if isinstance(part, _Branch) else part)


def _map_branches(held: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(held, tuple) and isinstance(held[0], str):
        return (held[0], change(held[1]), *held[2:])
    if isinstance(held, list | tuple):
        return [_map_branches(tuple(entry), change) for entry in held]
    return change(held)


def taken_by(estimator: Any, per_row: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `per_row` that an estimator's `fit` takes, for itself or for the models it holds."""
    return {key: values for name, values in per_row.items() for key in _keywords(estimator, name)}


def _keywords(estimator: Any, name: str) -> list[str]:
    if hasattr(estimator, "steps"):
        steps = estimator.steps
        return [f"{step}__{key}" for step, part in steps for key in _keywords(part, name)]
    if not hasattr(estimator, "fit") or _declines(estimator, name):
        return []
    is_search = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    if has_fit_parameter(estimator, name) or (is_search and name == "groups"):
        return [name]
    if is_search or (hasattr(estimator, "get_support") and not hasattr(estimator, "cv")):
        return _keywords(getattr(estimator, "estimator", None), name)
    if hasattr(estimator, "regressor"):
        return _keywords(estimator.regressor, name)
    members = [m for _, m in getattr(estimator, "estimators", []) if m != "drop"]
    shared = (
        name == "sample_weight" and members and all(has_fit_parameter(m, name) for m in members)
    )
    return [name] if shared else []


def _declines(estimator: Any, name: str) -> bool:
    """Whether its user said so, as with ``set_fit_request(sample_weight=False)``."""
    request = getattr(estimator, "_metadata_request", None)
    return request is not None and request.fit.requests.get(name) is False


def given_per_row(sample_weight: Any, groups: Any) -> dict[str, np.ndarray]:
    """Those of the two that were given, as arrays under their names."""
    both = {"sample_weight": sample_weight, "groups": groups}
    return {name: np.asarray(values) for name, values in both.items() if values is not None}


def reads_table(scorer: Any) -> bool:
    """Whether it is the user's own function, which may look at the raw rows or the pipeline."""
    return not hasattr(scorer, "_score_func")


def scores_with_weights(scorer: Any) -> bool:
    """Whether a scorer, or the metric inside it, takes `sample_weight`."""
    parameters = inspect.signature(getattr(scorer, "_score_func", scorer)).parameters
    open_ended = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return open_ended or "sample_weight" in parameters
